#include "weldnn/builder.h"

#include <algorithm>
#include <atomic>

#include "base/out_of_memory.h"
#include "base/status.h"
#include "graph/graph.h"
#include "graph/sizes.h"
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

// Adds the symbols of `dim` that are not `known` to `added`. A call tells
// symbols apart by name alone, so all of one name must have the same options.
absl::Status Declare(const Dim& dim, const Symbols& known, Symbols& added) {
  if (dim.is_number() || HasNoValue(dim)) return absl::OkStatus();
  const Symbol* symbol = AsSymbol(dim);
  if (symbol == nullptr) {
    const Operation operation = OperationOf(dim);
    WELDNN_RETURN_IF_ERROR(Declare(operation.a, known, added));
    return Declare(operation.b, known, added);
  }
  WELDNN_RETURN_IF_ERROR(CheckSymbol(*symbol));
  auto first = known.find(symbol->name);
  if (first == known.end())
    first = added.try_emplace(symbol->name, symbol->options).first;
  if (first->second == symbol->options) return absl::OkStatus();
  return Invalid("two dimensions are named ", Quoted(symbol->name),
                 ", but differ in min, max or hint");
}

absl::StatusOr<Symbols> NewSymbols(const Dims& dims, const Symbols& known) {
  Symbols added;
  for (const Dim& dim : dims)
    WELDNN_RETURN_IF_ERROR(Declare(dim, known, added));
  return added;
}

// A call's sizes are read from its inputs' shapes.
absl::Status CheckInputShape(const Dims& shape) {
  for (const Dim& extent : shape) {
    if (extent.is_number() || AsSymbol(extent) != nullptr) continue;
    return Invalid("a dimension is ", extent,
                   ", but each must be a number or one name");
  }
  return absl::OkStatus();
}

absl::Status CheckSymbolsAreGiven(const Graph& graph, const Symbols& used) {
  Symbols given;
  for (const NamedValue& input : graph.inputs)
    CollectSymbols(graph.values[input.value].type.shape, given);
  for (const auto& [name, options] : used) {
    if (given.contains(name)) continue;
    return Invalid("the graph uses dimension ", Quoted(name),
                   ", but no input has it, so no call could settle it");
  }
  return absl::OkStatus();
}

// The same for demands that say the same.
Dims KeyOf(const Constraint& demand) {
  const Dim excess = demand.left - demand.right;
  if (HasNoValue(excess)) {
    return {demand.left, static_cast<int>(demand.relation), demand.right};
  }
  if (demand.relation == Constraint::Relation::kAtLeast) return {excess};
  return {std::max(excess, -excess, DimOrder()), 0};
}

}  // namespace

GraphBuilder::GraphBuilder(int64_t max_tensor_bytes)
    : id_(NextBuilderId()), max_tensor_bytes_(max_tensor_bytes) {}

Operand GraphBuilder::Input(std::string name, const TensorType& type) {
  return Input(std::move(name), type.data_type, type.shape);
}

Operand GraphBuilder::Input(std::string name, DataType data_type, Dims shape) {
  const std::string place = "input " + Quoted(name);
  if (!Check(At(place, CheckInputShape(shape)))) return {};
  absl::StatusOr<Symbols> symbols = NewSymbols(shape, symbols_);
  if (!Check(At(place, symbols.status())) ||
      !Check(At(place, CheckRoomFor(data_type, shape))) ||
      !Check(ClaimName("input", name, input_names_))) {
    return {};
  }
  symbols_.merge(*symbols);
  const Operand input = AddValue({{data_type, std::move(shape)}});
  graph_.inputs.push_back({std::move(name), input.value_});
  return input;
}

Operand GraphBuilder::Constant(const TensorType& type, Buffer data) {
  if (!Check(At("constant", CheckRoomFor(type.data_type, type.shape))))
    return {};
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
  if (!Check(At("constant", CheckRoomFor(type.data_type, type.shape))))
    return {};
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
  std::vector<const ValueType*> types;
  for (const std::optional<Operand>& operand : operands) {
    // Validate reports operands beyond the slots, which have no name.
    if (operand && !Owns(*operand) && types.size() < slots) {
      return NotOwned(info.OperandName(types.size()), *operand);
    }
    types.push_back(operand && Owns(*operand)
                        ? &graph_.values[operand->value_].type
                        : nullptr);
    node.operands.push_back(operand ? operand->value_ : kNoValue);
  }
  WELDNN_ASSIGN_OR_RETURN(Symbols symbols,
                          NewSymbols(OpenSizesOf(node.attributes), symbols_));
  std::vector<Constraint> demands;
  WELDNN_ASSIGN_OR_RETURN(std::vector<ValueType> result_types,
                          Validate(node.op, types, node.attributes, demands));
  for (const ValueType& type : result_types)
    WELDNN_RETURN_IF_ERROR(CheckRoomFor(type.data_type, type.shape));

  symbols_.merge(symbols);
  for (Constraint& demand : demands) {
    if (!demanded_.insert(KeyOf(demand)).second) continue;
    demand.reason =
        absl::StrCat(Describe(node.op, node.label), " ", demand.reason);
    graph_.constraints.push_back(std::move(demand));
  }
  node.operands.resize(slots, kNoValue);

  std::vector<Operand> results;
  for (ValueType& type : result_types) {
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
    WELDNN_RETURN_IF_ERROR(CheckSymbolsAreGiven(graph_, symbols_));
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

Dims GraphBuilder::ShapeOf(Operand operand) const {
  return Owns(operand) ? graph_.values[operand.value_].type.shape : Dims();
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

absl::Status GraphBuilder::CheckRoomFor(DataType data_type,
                                        const Dims& shape) const {
  const ValueType type(data_type, shape);
  WELDNN_RETURN_IF_ERROR(type.CheckLimits());
  if (LowerBound(type.byte_size()) > max_tensor_bytes_) {
    return Invalid(type, " is larger than the limit of ", max_tensor_bytes_,
                   " bytes for a tensor");
  }
  if (types_.size() >= kMaxGraphValues) {
    return Invalid("the graph has reached the limit of ", kMaxGraphValues,
                   " tensors");
  }
  return absl::OkStatus();
}

Operand GraphBuilder::AddValue(Value value) {
  TensorType type = {value.type.data_type};
  for (const Dim& extent : value.type.shape)
    type.shape.push_back(extent.is_number() ? extent.number() : -1);
  types_.push_back(std::move(type));
  graph_.values.push_back(std::move(value));
  return {id_, static_cast<ValueId>(types_.size() - 1)};
}

}  // namespace weldnn
