#include "weldnn/builder.h"

#include <atomic>

#include "base/out_of_memory.h"
#include "base/status.h"
#include "graph/graph.h"
#include "ops/op_table.h"
#include "ops/spelling.h"
#include "ops/validate.h"

namespace weldnn {
namespace {

// Unlike an address, it stays with a builder that moves and is never reused.
uint64_t NextBuilderId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

// Adds `name` to the `names` of the graph's inputs, or of its outputs.
absl::Status ClaimName(std::string_view what, const std::string& name,
                       std::set<std::string>& names) {
  if (name.empty())
    return Invalid("an ", what, " has an empty name, but each needs one");
  if (!names.insert(name).second) {
    return Invalid("two ", what, "s are named ", Quoted(name),
                   ", but each needs a name of its own");
  }
  return absl::OkStatus();
}

}  // namespace

GraphBuilder::GraphBuilder(int64_t max_tensor_bytes)
    : id_(NextBuilderId()), max_tensor_bytes_(max_tensor_bytes) {}

Operand GraphBuilder::Input(std::string name, const TensorType& type) {
  if (!Check(At("input " + Quoted(name), CheckRoomFor(type))) ||
      !Check(ClaimName("input", name, input_names_))) {
    return {};
  }
  const Operand input = AddValue({type});
  graph_.inputs.push_back({std::move(name), input.value_});
  return input;
}

Operand GraphBuilder::Constant(const TensorType& type, Buffer data) {
  if (!Check(At("constant", CheckRoomFor(type)))) return {};
  if (data.size() != type.byte_size()) {
    Check(Invalid("constant: the data has ", data.size(), " bytes, but ",
                  ToString(type), " needs ", type.byte_size()));
    return {};
  }
  return AddValue({type, std::move(data)});
}

Operand GraphBuilder::Constant(const Tensor& tensor) {
  return Constant(tensor.type, tensor.data);
}

Operand GraphBuilder::Constant(DataType data_type, Number value) {
  return FillConstant({data_type, {}}, 1,
                      [&](Tensor& tensor) { tensor.Set(0, value); });
}

Operand GraphBuilder::FillConstant(const TensorType& type, int64_t count,
                                   absl::FunctionRef<void(Tensor&)> fill) {
  if (!Check(At("constant", CheckRoomFor(type)))) return {};
  if (count != type.element_count()) {
    Check(Invalid("constant: the data has ", count, " elements, but ",
                  ToString(type), " needs ", type.element_count()));
    return {};
  }
  absl::StatusOr<Tensor> tensor = Tensor::Zeros(type);
  if (!Check(At("constant", tensor.status()))) return {};
  fill(*tensor);
  return Constant(*tensor);
}

std::vector<Operand> GraphBuilder::Apply(
    Op op, const std::vector<std::optional<Operand>>& operands,
    Attributes attributes, std::string label) {
  const size_t result_count = ResultCount(op, attributes);
  if (status_.ok()) {
    const std::string place = Describe(op, label);
    absl::StatusOr<std::vector<Operand>> results =
        AddNode({.op = op,
                 .attributes = std::move(attributes),
                 .label = std::move(label)},
                operands);
    if (Check(At(place, results.status()))) return *std::move(results);
  }
  return std::vector<Operand>(result_count);
}

absl::StatusOr<std::vector<Operand>> GraphBuilder::AddNode(
    Node node, const std::vector<std::optional<Operand>>& operands) {
  const OpInfo& info = InfoOf(node.op);
  const size_t slots =
      info.takes_list() ? operands.size() : info.operands.size();
  std::vector<const TensorType*> types;
  for (const std::optional<Operand>& operand : operands) {
    // Validate reports operands beyond the slots, which have no name.
    if (operand && !Owns(*operand) && types.size() < slots) {
      return NotOwned(info.OperandName(types.size()), *operand);
    }
    types.push_back(operand ? &TypeOf(*operand) : nullptr);
    node.operands.push_back(operand ? operand->value_ : kNoValue);
  }
  WELDNN_ASSIGN_OR_RETURN(std::vector<TensorType> result_types,
                          Validate(node.op, types, node.attributes));
  for (const TensorType& type : result_types)
    WELDNN_RETURN_IF_ERROR(CheckRoomFor(type));
  node.operands.resize(slots, kNoValue);

  std::vector<Operand> results;
  for (TensorType& type : result_types) {
    results.push_back(AddValue({std::move(type)}));
    node.results.push_back(results.back().value_);
  }
  graph_.nodes.push_back(std::move(node));
  return results;
}

absl::StatusOr<Graph> GraphBuilder::Build(const NamedOperands& outputs) const {
  WELDNN_RETURN_IF_ERROR(status());
  return CatchOutOfMemory([&]() -> absl::StatusOr<Graph> {
    if (outputs.empty())
      return Invalid("the graph has no outputs, but needs at least one");
    Graph graph = graph_;
    std::set<std::string> names;
    for (const auto& [name, operand] : outputs) {
      WELDNN_RETURN_IF_ERROR(ClaimName("output", name, names));
      if (!Owns(operand)) return NotOwned("output " + Quoted(name), operand);
      graph.outputs.push_back({name, operand.value_});
    }
    return graph;
  });
}

const TensorType& GraphBuilder::TypeOf(Operand operand) const {
  return Owns(operand) ? types_[operand.value_] : placeholder_type_;
}

bool GraphBuilder::Owns(Operand operand) const {
  // A builder that was moved from keeps its id, but not its values.
  return operand.builder_ == id_ && operand.value_ < std::ssize(types_);
}

absl::Status GraphBuilder::NotOwned(std::string_view name, Operand operand) {
  return Invalid(name,
                 operand == Operand() ? " is an empty Operand"
                                      : " belongs to another builder",
                 ", but must come from this builder");
}

bool GraphBuilder::Check(const absl::Status& status) {
  status_.Update(status);
  return status_.ok();
}

absl::Status GraphBuilder::CheckRoomFor(const TensorType& type) const {
  WELDNN_RETURN_IF_ERROR(CheckLimits(type));
  if (type.byte_size() > max_tensor_bytes_) {
    return Invalid(ToString(type), " is larger than the limit of ",
                   max_tensor_bytes_, " bytes for a tensor");
  }
  if (types_.size() >= kMaxGraphValues) {
    return Invalid("the graph has reached the limit of ", kMaxGraphValues,
                   " tensors");
  }
  return absl::OkStatus();
}

Operand GraphBuilder::AddValue(Value value) {
  types_.push_back(value.type);
  graph_.values.push_back(std::move(value));
  return {id_, static_cast<ValueId>(types_.size() - 1)};
}

}  // namespace weldnn
