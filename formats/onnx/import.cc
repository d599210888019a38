#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "formats/file_kind.h"
#include "formats/onnx/input_types.h"
#include "formats/onnx/model.h"
#include "formats/onnx/scope.h"
#include "graph/graph.h"
#include "weldnn/onnx.h"

namespace weldnn {
namespace onnx {
namespace {

using Inputs = std::vector<std::pair<std::string, TensorType>>;

// The value given for an input, in the input's data type.
absl::StatusOr<Binding> Specialize(const std::string& name, const Tensor& value,
                                   const TensorType& type) {
  WELDNN_ASSIGN_OR_RETURN(Tensor result, Tensor::Zeros(type));
  for (int64_t i = 0; i < type.element_count(); ++i) {
    const Number element = value.Get(i);
    result.Set(i, element);
    if (!IsFloat(type.data_type) &&
        result.Get(i).As<double>() != element.As<double>()) {
      return Invalid("input '", name, "' holds ", element.ToString(),
                     ", but the model takes ", type.data_type);
    }
  }
  return Binding::Of(result);
}

// `fixed` has the inputs that become constants.
absl::StatusOr<Graph> Build(const Inputs& inputs, const NameMap<Binding>& fixed,
                            ImportState& state) {
  const GraphDef& graph = state.model.graph;
  GraphBuilder& builder = state.builder;
  Scope scope(graph, state.model.opset, state);
  std::set<std::string> bools;
  for (const InputDef& input : graph.inputs) {
    if (input.is_bool) bools.insert(input.name);
  }
  for (const auto& [name, type] : inputs) {
    Binding input = fixed.contains(name)
                        ? fixed.at(name)
                        : Binding::Of(builder, builder.Input(name, type));
    if (!input.known) input.origin = state.origins.AddInput(name);
    input.is_bool = bools.contains(name);
    scope.Bind(name, std::move(input));
  }
  WELDNN_RETURN_IF_ERROR(builder.status());
  WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> results, scope.Convert());
  NamedOperands outputs;
  for (const std::string& name : graph.outputs) {
    Binding& result = results[outputs.size()];
    const absl::StatusOr<Operand> operand = result.ToOperand(builder);
    WELDNN_RETURN_IF_ERROR(At("output '" + name + "'", operand.status()));
    outputs.emplace_back(name, Emitter(builder, state.allowance, name)
                                   .Cast(*operand, result.declared_type()));
  }
  return builder.Build(outputs);
}

absl::StatusOr<Graph> Import(const Buffer& file,
                             const std::filesystem::path& path,
                             OnnxOptions options) {
  WELDNN_ASSIGN_OR_RETURN(const ModelDef model, ReadModel(file, path));
  WELDNN_RETURN_IF_ERROR(CheckOperators(model));
  for (const auto& [name, value] : options.input_values) {
    WELDNN_RETURN_IF_ERROR(CheckLimitsAllowingEmpty(value.type));
    if (value.data.size() != value.type.byte_size()) {
      return Invalid("input '", name, "' has ", value.data.size(),
                     " bytes, but ", ToString(value.type), " needs ",
                     value.type.byte_size());
    }
    options.input_shapes[name] = value.type.shape;
  }
  WELDNN_ASSIGN_OR_RETURN(const Inputs inputs,
                          InputTypes(model.graph, options));
  NameMap<Binding> fixed;
  for (const auto& [name, type] : inputs) {
    if (std::ranges::count(type.shape, 0) == 0) continue;
    WELDNN_ASSIGN_OR_RETURN(fixed[name], Binding::Empty(type));
  }
  // Only an attempt shows which values are needed. Each fixes one or more.
  while (true) {
    ImportState state{model};
    absl::StatusOr<Graph> graph = Build(inputs, fixed, state);
    if (state.wanted.empty()) return graph;
    for (const auto& [name, type] : inputs) {
      if (!state.wanted.contains(name)) continue;
      if (!options.input_values.contains(name)) {
        return absl::UnimplementedError(
            absl::StrCat(graph.status().message(), "; give the value of '",
                         absl::StrJoin(state.wanted, "' and '"), "'"));
      }
      WELDNN_ASSIGN_OR_RETURN(
          fixed[name], Specialize(name, options.input_values.at(name), type));
    }
  }
}

}  // namespace
}  // namespace onnx

absl::StatusOr<Graph> LoadOnnx(const std::filesystem::path& path,
                               const OnnxOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(const Buffer file, MapFile(path));
  absl::StatusOr<Graph> graph =
      CatchOutOfMemory([&] { return onnx::Import(file, path, options); });
  WELDNN_RETURN_IF_ERROR(
      At(path.string(), ExplainModelError(AsText(file), graph.status())));
  return graph;
}

}  // namespace weldnn
