#include "formats/onnx/import.h"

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

namespace weldnn {
namespace onnx {
namespace {

// The value given for an input, in the input's data type.
absl::StatusOr<Binding> Convert(const std::string& name, const Tensor& value,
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
absl::StatusOr<Specialization> Build(const Inputs& inputs,
                                     const NameMap<Binding>& fixed,
                                     Duties duties, ImportState& state) {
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
  Specialization made;
  NamedOperands outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    const std::string& name = graph.outputs[i];
    Binding& result = results[i];
    if (duties.makes_empty_outputs && !result.sequence && result.is_empty()) {
      made.empty_outputs[name] = {result.declared_type(), result.type.shape};
      continue;
    }
    const absl::StatusOr<Operand> operand = result.ToOperand(builder);
    WELDNN_RETURN_IF_ERROR(At("output '" + name + "'", operand.status()));
    outputs.emplace_back(name, Emitter(builder, state.allowance, name)
                                   .Cast(*operand, result.declared_type()));
  }
  if (duties.checks_indices && !state.unchecked.empty()) {
    made.indices = std::move(state.unchecked);
    outputs.emplace_back(
        kIndexRanges, EmitIndexRanges(builder, state.allowance, made.indices));
  }
  if (outputs.empty() && !made.empty_outputs.empty())
    outputs.emplace_back(kIndexRanges, builder.Constant(DataType::kInt64, 0));
  WELDNN_ASSIGN_OR_RETURN(made.graph, builder.Build(outputs));
  return made;
}

absl::StatusOr<ModelDef> ReadAndCheck(const Buffer& file,
                                      const std::filesystem::path& path) {
  WELDNN_ASSIGN_OR_RETURN(ModelDef model, ReadModel(file, path));
  WELDNN_RETURN_IF_ERROR(CheckOperators(model));
  WELDNN_RETURN_IF_ERROR(CheckOpset(model.opset));
  for (const InputDef& input : model.graph.inputs) {
    if (model.graph.initializers.contains(input.name)) continue;
    WELDNN_RETURN_IF_ERROR(
        At("input '" + input.name + "'", input.data_type.status()));
  }
  return model;
}

}  // namespace

absl::StatusOr<ModelDef> Parse(const Buffer& file,
                               const std::filesystem::path& path) {
  absl::StatusOr<ModelDef> model =
      CatchOutOfMemory([&] { return ReadAndCheck(file, path); });
  WELDNN_RETURN_IF_ERROR(ExplainModelError(AsText(file), model.status()));
  return model;
}

absl::StatusOr<Specialization> Specialize(const ModelDef& model,
                                          const Inputs& inputs,
                                          ValueOf value_of, Duties duties) {
  NameMap<Binding> fixed;
  for (const auto& [name, type] : inputs) {
    if (std::ranges::count(type.shape, 0) == 0) continue;
    WELDNN_ASSIGN_OR_RETURN(fixed[name], Binding::Empty(type));
  }
  // Only an attempt shows which values are needed. Each fixes one or more.
  while (true) {
    ImportState state{model};
    absl::StatusOr<Specialization> made =
        CatchOutOfMemory([&] { return Build(inputs, fixed, duties, state); });
    if (state.wanted.empty()) return made;
    for (const auto& [name, type] : inputs) {
      if (!state.wanted.contains(name)) continue;
      const std::optional<Tensor> value = value_of(name);
      if (!value) {
        return absl::UnimplementedError(
            absl::StrCat(made.status().message(), "; give the value of '",
                         absl::StrJoin(state.wanted, "' and '"), "'"));
      }
      WELDNN_ASSIGN_OR_RETURN(fixed[name], Convert(name, *value, type));
    }
  }
}

absl::StatusOr<Specialization> Specialize(const ModelDef& model,
                                          OnnxOptions options, Duties duties) {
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
  const auto value_of = [&](const std::string& name) -> std::optional<Tensor> {
    if (!options.input_values.contains(name)) return std::nullopt;
    return options.input_values.at(name);
  };
  return Specialize(model, inputs, value_of, duties);
}

}  // namespace onnx

absl::StatusOr<Graph> LoadOnnx(const std::filesystem::path& path,
                               const OnnxOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(const Buffer file, MapFile(path));
  absl::StatusOr<Graph> graph =
      CatchOutOfMemory([&]() -> absl::StatusOr<Graph> {
        WELDNN_ASSIGN_OR_RETURN(const onnx::ModelDef model,
                                onnx::Parse(file, path));
        WELDNN_ASSIGN_OR_RETURN(onnx::Specialization made,
                                onnx::Specialize(model, options));
        return std::move(made.graph);
      });
  WELDNN_RETURN_IF_ERROR(At(path.string(), graph.status()));
  return graph;
}

}  // namespace weldnn
