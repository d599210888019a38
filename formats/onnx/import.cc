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
#include "formats/onnx/admission.h"
#include "formats/onnx/empty_results.h"
#include "formats/onnx/fold_sizes.h"
#include "formats/onnx/input_types.h"
#include "formats/onnx/model.h"
#include "formats/onnx/open_inputs.h"
#include "formats/onnx/scope.h"
#include "graph/sizes.h"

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

// The importer's own come first, and the builder's that say no more are left
// out.
std::vector<Constraint> AllConstraints(const OpenInputs& open,
                                       const Assumptions& assumptions,
                                       const std::vector<Constraint>& demands) {
  std::vector<Constraint> all = open.guards();
  all.insert(all.end(), assumptions.constraints().begin(),
             assumptions.constraints().end());
  Assumptions known;
  for (const Constraint& constraint : assumptions.constraints())
    known.Adopt(constraint);
  const size_t own = known.constraints().size();
  for (const Constraint& demand : demands)
    known.Adopt(Substitute(demand, open.equated()));
  all.insert(all.end(),
             known.constraints().begin() + static_cast<ptrdiff_t>(own),
             known.constraints().end());
  return all;
}

// The graph was made for the hints, so it is of no use if it fails there.
absl::Status CheckAtHints(const std::vector<Constraint>& constraints,
                          const OpenInputs& open) {
  Symbols symbols;
  for (const auto& [name, type] : open.inputs())
    CollectSymbols(type.shape, symbols);
  Sizes hints;
  for (const auto& [name, options] : symbols)
    hints[name] = Hint(Dim::Named(name, options));
  for (const Constraint& constraint : constraints) {
    if (!constraint.HoldsAt(hints))
      return Invalid(constraint.reason, ", but ", constraint.ToString(),
                     " does not hold");
  }
  return absl::OkStatus();
}

absl::StatusOr<Binding> BindInput(const std::string& name,
                                  const ValueType& type, const OpenInputs& open,
                                  ImportState& state) {
  const Dims shape = Substitute(type.shape, open.equated());
  if (std::ranges::count(shape, Dim(0)) > 0)
    return Binding::Empty({type.data_type, shape});
  Emitter emitter(state.builder, state.allowance, state.assumptions, name);
  const Operand input = state.builder.Input(name, type.data_type, type.shape);
  Binding binding = Binding::Of(state.builder, emitter.Conform(input, shape));
  binding.origin = state.origins.AddInput(name);
  return binding;
}

// The symbols that only empty inputs have.
Symbols SizesOfNoInput(const OpenInputs& open, const NameMap<Binding>& fixed) {
  Symbols fed;
  for (const auto& [name, type] : open.inputs()) {
    if (!fixed.contains(name) && std::ranges::count(type.shape, Dim(0)) == 0)
      CollectSymbols(type.shape, fed);
  }
  Symbols symbols = open.symbols();
  std::erase_if(symbols,
                [&](const auto& symbol) { return fed.contains(symbol.first); });
  return symbols;
}

absl::StatusOr<Binding> WithEquated(const Binding& input,
                                    const OpenInputs& open) {
  if (!input.sizes) return input;
  std::vector<SizeElement> elements = *input.sizes;
  for (SizeElement& element : elements)
    element.numerator = Substitute(element.numerator, open.equated());
  return Binding::OfSizes(input.type.fixed(), std::move(elements));
}

// `fixed` has the inputs that become constants or sizes.
absl::StatusOr<Specialization> Build(const OpenInputs& open,
                                     const NameMap<Binding>& fixed,
                                     Duties duties, ImportState& state) {
  const GraphDef& graph = state.model.graph;
  state.assumptions.set_may_guess(duties.checks_guesses);
  GraphBuilder& builder = state.builder;
  Scope scope(graph, state.model.opset, state);
  std::set<std::string> bools;
  for (const InputDef& input : graph.inputs) {
    if (input.is_bool) bools.insert(input.name);
  }
  for (const auto& [name, type] : open.inputs()) {
    WELDNN_ASSIGN_OR_RETURN(Binding input,
                            fixed.contains(name)
                                ? WithEquated(fixed.at(name), open)
                                : BindInput(name, type, open, state));
    input.is_bool = bools.contains(name);
    scope.Bind(name, std::move(input));
  }
  const Symbols unfed = SizesOfNoInput(open, fixed);
  DeclareSizes(builder, unfed);
  WELDNN_RETURN_IF_ERROR(builder.status());
  WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> results, scope.Convert());
  Specialization made = {.inputs = open.inputs()};
  NamedOperands outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    const std::string& name = graph.outputs[i];
    Binding& result = results[i];
    if (result.is_bool) made.bool_outputs.insert(name);
    if (duties.makes_empty_outputs && !result.sequence && result.is_empty()) {
      made.empty_outputs[name] = {result.declared_type(), result.type.shape};
      continue;
    }
    const absl::StatusOr<Operand> operand = result.ToOperand(builder);
    WELDNN_RETURN_IF_ERROR(At("output '" + name + "'", operand.status()));
    outputs.emplace_back(
        name, Emitter(builder, state.allowance, state.assumptions, name)
                  .Cast(*operand, result.declared_type()));
  }
  if (duties.checks_indices && !state.unchecked.empty()) {
    made.indices = std::move(state.unchecked);
    Emitter emitter(builder, state.allowance, state.assumptions,
                    "index ranges");
    outputs.emplace_back(kIndexRanges, EmitIndexRanges(emitter, made.indices));
  }
  if (outputs.empty() && !made.empty_outputs.empty())
    outputs.emplace_back(kIndexRanges, builder.Constant(DataType::kInt64, 0));
  WELDNN_ASSIGN_OR_RETURN(made.graph, builder.Build(outputs));
  made.graph.inputs.resize(made.graph.inputs.size() - unfed.size());
  made.graph.constraints =
      AllConstraints(open, state.assumptions, made.graph.constraints);
  WELDNN_RETURN_IF_ERROR(CheckAtHints(made.graph.constraints, open));
  return made;
}

bool IsListOfSizes(const GraphDef& graph, const std::string& name,
                   const TensorType& type) {
  return (type.data_type == DataType::kInt32 ||
          type.data_type == DataType::kInt64) &&
         type.element_count() <= kMaxSizeElements &&
         !graph.initializers.contains(name);
}

// 0, -1 and what is larger than any extent mean something of their own, so they
// stay numbers.
SizeInput AsSizes(const std::string& name, const Tensor& value,
                  OpenInputs& open) {
  SizeInput input = {name};
  for (int64_t i = 0; i < value.type.element_count(); ++i) {
    const auto element = value.Get(i).As<int64_t>();
    if (element == 0 || element == -1 || element >= kMaxDimension ||
        element <= -kMaxDimension) {
      input.elements.push_back(element);
      continue;
    }
    const std::string symbol = absl::StrCat(name, "[", i, "]");
    const Dim size = Dim::Named(symbol, {.hint = std::abs(element)});
    open.Add("weldnn: " + symbol, {DataType::kUint8, {0, size}});
    input.elements.push_back(element > 0 ? size : -size);
  }
  return input;
}

// Makes constants of the inputs whose values an attempt has failed for want of.
absl::Status FixInputs(const std::set<std::string>& wanted,
                       const absl::Status& failure, ValueOf value_of,
                       OpenInputs& open, NameMap<Binding>& fixed) {
  for (const auto& [name, type] : open.inputs()) {
    if (!wanted.contains(name)) continue;
    const std::optional<Tensor> value = value_of(name);
    if (!value) {
      return absl::UnimplementedError(
          absl::StrCat(failure.message(), "; give the value of '",
                       absl::StrJoin(wanted, "' and '"), "'"));
    }
    if (value->type.shape != Hint(type.shape)) {
      return Invalid("input '", name, "' is ", ToString(value->type.shape),
                     ", but must be ", ToString(Hint(type.shape)));
    }
    WELDNN_ASSIGN_OR_RETURN(fixed[name], Convert(name, *value, type.hinted()));
    Symbols symbols;
    CollectSymbols(type.shape, symbols);
    open.Settle(symbols, absl::StrCat("the value of input '", name,
                                      "' decides a shape"));
  }
  return absl::OkStatus();
}

// Turns those of the `wanted` constants that can be into sizes.
absl::Status OpenValues(const GraphDef& graph,
                        const std::set<std::string>& wanted, OpenInputs& open,
                        NameMap<Binding>& fixed,
                        std::vector<SizeInput>& size_inputs) {
  for (const std::string& name : wanted) {
    WELDNN_ASSIGN_OR_RETURN(const Tensor value, fixed.at(name).AtHints());
    if (!IsListOfSizes(graph, name, value.type)) continue;
    std::vector<SizeElement> elements;
    for (const Dim& element :
         size_inputs.emplace_back(AsSizes(name, value, open)).elements)
      elements.push_back({element});
    WELDNN_ASSIGN_OR_RETURN(fixed[name],
                            Binding::OfSizes(value.type, std::move(elements)));
  }
  return absl::OkStatus();
}

absl::StatusOr<ModelDef> ReadAndCheck(const Buffer& file,
                                      const std::filesystem::path& path,
                                      const ExternalData& supplied) {
  WELDNN_ASSIGN_OR_RETURN(ModelDef model, ReadModel(file, path, supplied));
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
                               const std::filesystem::path& path,
                               const ExternalData& supplied) {
  absl::StatusOr<ModelDef> model =
      CatchOutOfMemory([&] { return ReadAndCheck(file, path, supplied); });
  WELDNN_RETURN_IF_ERROR(ExplainModelError(AsText(file), model.status()));
  return model;
}

absl::StatusOr<Specialization> Specialize(const ModelDef& model,
                                          const Inputs& inputs,
                                          ValueOf value_of, Duties duties) {
  // Real models take a few. Each further one could settle just one more size.
  constexpr int kMaxOpenAttempts = 16;
  for (const auto& [name, type] : inputs) {
    for (const Dim& extent : type.shape) {
      if (const Symbol* symbol = AsSymbol(extent))
        WELDNN_RETURN_IF_ERROR(CheckSymbol(*symbol));
    }
  }
  OpenInputs open(inputs);
  NameMap<Binding> fixed;
  std::vector<SizeInput> size_inputs;
  // Only an attempt shows which values and sizes are needed as numbers.
  for (int attempts = 0;;) {
    ImportState state{model};
    absl::StatusOr<Specialization> made =
        CatchOutOfMemory([&] { return Build(open, fixed, duties, state); });
    const Symbols symbols = open.symbols();
    if (!symbols.empty() &&
        open.Learn(made.ok() ? made->graph.constraints
                             : AllConstraints(open, state.assumptions,
                                              DemandsOf(state.builder)))) {
      if (++attempts >= kMaxOpenAttempts)
        open.Settle(open.symbols(), "the model ties too many sizes together");
    } else if (made.ok()) {
      made->size_inputs = std::move(size_inputs);
      return made;
    } else if (!state.wanted.empty()) {
      WELDNN_RETURN_IF_ERROR(
          FixInputs(state.wanted, made.status(), value_of, open, fixed));
      if (duties.reads_sizes) {
        WELDNN_RETURN_IF_ERROR(
            OpenValues(model.graph, state.wanted, open, fixed, size_inputs));
      }
    } else if (symbols.empty()) {
      return absl::Status(
          made.status().code(),
          absl::StrCat(made.status().message(), open.DescribeGuesses()));
    } else {
      // An error that is the model's comes back with numbers in it.
      const std::string reason(made.status().message());
      if (++attempts >= kMaxOpenAttempts ||
          !open.Settle(state.suspects, reason))
        open.Settle(symbols, reason);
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
