#include "api/driver/model.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>

#include "api/driver/input_sizes.h"
#include "base/status.h"
#include "graph/sizes.h"

namespace weldnn {
namespace {

absl::Status CheckConstraintsAtHints(const Graph& graph,
                                     const PortTypes& inputs) {
  const Sizes hints = HintsOf(inputs);
  for (const Constraint& constraint : graph.constraints) {
    if (constraint.HoldsAt(hints)) continue;
    Symbols symbols;
    CollectSymbols(Dims{constraint.left, constraint.right}, symbols);
    return Invalid(DescribeSizes(inputs, ShapesAt(inputs), symbols),
                   ", but the model needs ", constraint.ToString(), ": ",
                   constraint.reason);
  }
  return absl::OkStatus();
}

absl::Status CheckLimitsAtHints(const Graph& graph, const PortTypes& inputs) {
  const Sizes hints = HintsOf(inputs);
  if (hints.empty()) return absl::OkStatus();
  return At(DescribeSizes(inputs, ShapesAt(inputs), SymbolsOf(inputs)),
            AtSizes(graph, hints).status());
}

// What each symbol of `own` is in `wanted`.
absl::StatusOr<Substitution> Match(const PortTypes& own,
                                   const PortTypes& wanted) {
  Substitution substitution;
  for (size_t i = 0; i < own.size(); ++i) {
    const auto& [name, type] = own[i];
    for (int axis = 0; axis < type.rank(); ++axis) {
      const Symbol* symbol = AsSymbol(type.shape[axis]);
      if (symbol == nullptr) continue;
      const Dim& extent = wanted[i].second.shape[axis];
      const int64_t size = Hint(extent);
      const auto& [min, max, hint] = symbol->options;
      if (size < min || size > max) {
        return Invalid(DescribeSize(name, axis, symbol->name, size),
                       ", but must be from ", min, " to ", max);
      }
      substitution.emplace(symbol->name, extent);
    }
  }
  return substitution;
}

void Substitute(PortTypes& ports, const Substitution& substitution) {
  for (auto& [name, type] : ports)
    type.shape = Substitute(type.shape, substitution);
}

// An ONNX model, as OpenModelOf has it.
class SettledOnnx {
 public:
  SettledOnnx(onnx::ModelDef model, PortTypes inputs,
              std::map<std::string, Tensor> values)
      : model_(std::move(model)),
        inputs_(std::move(inputs)),
        values_(std::move(values)) {}

  // `given` may lack the inputs that the ports do.
  absl::StatusOr<ModelGraph> At(const PortTypes& given, onnx::Duties duties) {
    std::map<std::string, ValueType> types(given.begin(), given.end());
    std::set<std::string> left_out;
    PortTypes inputs;
    for (const auto& [name, type] : inputs_) {
      inputs.emplace_back(name, types.try_emplace(name, type).first->second);
      if (type.is_fixed() && std::ranges::count(type.shape, Dim(0)) > 0)
        left_out.insert(name);
    }
    const auto value_of =
        [&](const std::string& name) -> std::optional<Tensor> {
      if (!values_.contains(name) || !types.at(name).is_fixed())
        return std::nullopt;
      left_out.insert(name);
      return values_.at(name);
    };
    WELDNN_ASSIGN_OR_RETURN(ModelGraph graph,
                            Import(model_, inputs, value_of, duties));
    if (left_out_.value_or(left_out) != left_out)
      return Invalid("at these sizes, other inputs decide the model's shapes");
    std::erase_if(graph.ports.inputs, [&](const auto& port) {
      return left_out.contains(port.first);
    });
    left_out_ = std::move(left_out);
    return graph;
  }

 private:
  const onnx::ModelDef model_;
  const PortTypes inputs_;
  const std::map<std::string, Tensor> values_;
  std::optional<std::set<std::string>> left_out_;  // Of all its graphs.
};

}  // namespace

ModelGraph WithOwnPorts(Graph graph) {
  Interface ports = InterfaceOf(graph);
  return {std::move(graph), std::move(ports)};
}

Dims DeclaredShape(const std::vector<onnx::Dimension>& declared) {
  Dims shape;
  for (const onnx::Dimension& dimension : declared) {
    const auto* name = std::get_if<std::string>(&dimension);
    shape.push_back(name != nullptr ? Dim::Named(*name)
                                    : std::get<int64_t>(dimension));
  }
  return shape;
}

absl::StatusOr<ModelGraph> Import(const onnx::ModelDef& model,
                                  const PortTypes& inputs,
                                  onnx::ValueOf value_of, onnx::Duties duties) {
  duties.makes_empty_outputs = true;
  WELDNN_ASSIGN_OR_RETURN(onnx::Specialization made,
                          onnx::Specialize(model, inputs, value_of, duties));
  PortTypes all = inputs;
  all.insert(all.end(), made.inputs.begin() + std::ssize(inputs),
             made.inputs.end());
  WELDNN_RETURN_IF_ERROR(CheckLimitsAtHints(made.graph, all));
  const PortTypes computed = InterfaceOf(made.graph).outputs;
  ModelGraph result = {std::move(made.graph),
                       {std::move(all)},
                       std::move(made.indices),
                       std::move(made.bool_outputs),
                       std::move(made.size_inputs)};
  // The graph has them in order, but for the empty ones.
  size_t next = 0;
  for (const std::string& name : model.graph.outputs) {
    const auto empty = made.empty_outputs.find(name);
    result.ports.outputs.emplace_back(name, empty != made.empty_outputs.end()
                                                ? empty->second
                                                : computed[next++].second);
  }
  if (!result.indices.empty()) {
    result.ports.outputs.push_back(computed.back());
  } else if (next == 0) {
    result.graph.outputs.clear();  // A stand-in.
  }
  return result;
}

absl::StatusOr<ModelGraph> Resize(const ModelGraph& model,
                                  const PortTypes& inputs) {
  WELDNN_ASSIGN_OR_RETURN(const Substitution substitution,
                          Match(model.ports.inputs, inputs));
  if (substitution.empty()) return model;
  // While they are still symbols, which an error can name.
  const PortTypes hinted = Hinted(model.ports.inputs, ShapesAt(inputs));
  WELDNN_RETURN_IF_ERROR(CheckConstraintsAtHints(model.graph, hinted));
  WELDNN_RETURN_IF_ERROR(CheckLimitsAtHints(model.graph, hinted));
  ModelGraph result = {Substitute(model.graph, substitution), model.ports,
                       model.indices};
  Substitute(result.ports.inputs, substitution);
  Substitute(result.ports.outputs, substitution);
  for (onnx::RunTimeIndices& use : result.indices)
    use.sizes = Substitute(use.sizes, substitution);
  return result;
}

OpenModel OpenModelOf(Graph graph) {
  ModelGraph own = WithOwnPorts(std::move(graph));
  OpenModel model = {.inputs = own.ports.inputs,
                     .constraints = own.graph.constraints};
  model.make = [own = std::move(own)](const PortTypes& inputs,
                                      onnx::Duties /*duties*/) {
    return Resize(own, inputs);
  };
  return model;
}

OpenModel OpenModelOf(onnx::ModelDef model, PortTypes inputs,
                      std::map<std::string, Tensor> values,
                      bool checks_indices) {
  std::set<std::string> bools;
  for (const onnx::InputDef& input : model.graph.inputs) {
    if (input.is_bool) bools.insert(input.name);
  }
  auto settled = std::make_shared<SettledOnnx>(std::move(model), inputs,
                                               std::move(values));
  return {.inputs = std::move(inputs),
          .is_onnx = true,
          .bools = std::move(bools),
          .duties = {.checks_indices = checks_indices},
          .make = [settled](const PortTypes& given, onnx::Duties duties) {
            return settled->At(given, duties);
          }};
}

}  // namespace weldnn
