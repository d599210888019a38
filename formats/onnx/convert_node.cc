#include "formats/onnx/convert_node.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/element.h"
#include "formats/onnx/empty_results.h"
#include "formats/onnx/fold_sizes.h"
#include "graph/reference/computable.h"
#include "graph/reference/evaluate.h"

namespace weldnn::onnx {
namespace {

// Far more than any shape, index list or padding has. Work on larger constants
// is left to the compiler, which is quicker at it.
constexpr int64_t kMaxEvaluatedElements = 1024;

bool IsSmall(const ValueType& type) {
  return type.is_fixed() &&
         type.fixed().element_count() <= kMaxEvaluatedElements;
}

// Of the allowance, for building a graph and, if it `runs`, for evaluating it.
int64_t CostOf(const Graph& graph, bool runs) {
  constexpr int64_t kForEachValue = 512;
  constexpr int64_t kForEachElement = 32;
  int64_t cost = kForEachValue * std::ssize(graph.values);
  if (!runs) return cost;
  for (const Value& value : graph.values)
    cost += kForEachElement * value.type.fixed().element_count();
  return cost;
}

// The inputs whose types the outputs have, unless a converter says otherwise.
struct Sources {
  const Binding* first_float = nullptr;
  const Binding* last_byte = nullptr;  // The first may be a condition.
};

Sources FindSources(const std::vector<Binding*>& inputs) {
  Sources sources;
  for (const Binding* input : inputs) {
    if (input == nullptr || input->sequence) continue;
    const DataType type = input->type.data_type;
    if (ArithmeticType(type) == DataType::kFloat32 &&
        sources.first_float == nullptr)
      sources.first_float = input;
    if (type == DataType::kUint8) sources.last_byte = input;
  }
  return sources;
}

// Tells float16 from float32, and bool from uint8, since each two are held
// alike.
void DeclareRest(std::vector<Binding>& outputs, const Sources& sources) {
  for (Binding& output : outputs) {
    const DataType type = output.type.data_type;
    if (output.sequence) DeclareRest(*output.sequence, sources);
    if (output.sequence || output.declared) continue;
    if (type == DataType::kFloat32 && sources.first_float != nullptr) {
      output.declared = sources.first_float->declared_type();
    } else if (type == DataType::kUint8 && sources.last_byte != nullptr) {
      output.declared = type;
      output.is_bool = output.is_bool || sources.last_byte->is_bool;
    }
  }
}

// These are spelled with tables or primitives of float32.
absl::Status CheckPrecision(std::string_view op,
                            const std::vector<Binding*>& inputs) {
  constexpr std::string_view kOnlyFloat32[] = {
      "AffineGrid", "Conv", "ConvTranspose", "DFT",  "DeformConv",
      "GridSample", "Mod",  "Resize",        "STFT", "Upsample"};
  const auto is_float64 = [](const Binding* input) {
    return input != nullptr && input->type.data_type == DataType::kFloat64;
  };
  if (std::ranges::any_of(inputs, is_float64) &&
      std::ranges::count(kOnlyFloat32, op) > 0)
    return Unsupported("an input of float64");
  return absl::OkStatus();
}

// Only a node whose inputs are all known can do without `unchecked`.
Outputs RunConverter(const NodeDef& node, int64_t opset,
                     const std::vector<Binding*>& inputs, GraphBuilder& builder,
                     Allowance& allowance, Assumptions& assumptions,
                     std::vector<RunTimeIndices>* unchecked = nullptr) {
  const Converter& converter = *FindConverter(node.op);
  WELDNN_RETURN_IF_ERROR(
      At(Place(node),
         CheckInputCount(node, converter.min_inputs, converter.max_inputs,
                         [&](int input) { return inputs[input] != nullptr; })));
  WELDNN_RETURN_IF_ERROR(At(Place(node), CheckPrecision(node.op, inputs)));
  NodeView view(node, opset, inputs, builder, allowance, assumptions,
                converter.float16);
  Outputs outputs = converter.convert(view);
  // Causes come before what follows from them. The builder names the place.
  WELDNN_RETURN_IF_ERROR(At(Place(node), view.status()));
  WELDNN_RETURN_IF_ERROR(builder.status());
  WELDNN_RETURN_IF_ERROR(At(Place(node), outputs.status()));
  WELDNN_RETURN_IF_ERROR(At(Place(node), view.CheckAllAttributesRead()));
  for (RunTimeIndices& use : view.unchecked()) {
    if (unchecked == nullptr) break;
    use.place = Place(node);
    unchecked->push_back(std::move(use));
  }
  DeclareRest(*outputs, FindSources(inputs));
  return outputs;
}

// Appends the tensors among `bindings` that are not known, also those in
// sequences. The others lose their operands, whose builder is about to go.
void CollectUnknown(std::vector<Binding>& bindings,
                    std::vector<Binding*>& unknown) {
  for (Binding& binding : bindings) {
    if (binding.sequence) {
      CollectUnknown(*binding.sequence, unknown);
    } else if (binding.known) {
      binding.operand.reset();
    } else {
      unknown.push_back(&binding);
    }
  }
}

// Converts a node with known inputs into a graph of its own, and runs that.
// Nothing if it turns out to be much work.
absl::StatusOr<std::optional<std::vector<Binding>>> Evaluate(
    const NodeDef& node, int64_t opset, std::vector<Binding*> inputs,
    Allowance& allowance) {
  std::deque<Binding> copies;  // An operand belongs to one builder.
  for (Binding*& input : inputs) {
    if (input == nullptr) continue;
    input = &copies.emplace_back(*input);
    input->operand.reset();
  }
  GraphBuilder builder;
  Assumptions none;
  WELDNN_ASSIGN_OR_RETURN(
      std::vector<Binding> outputs,
      RunConverter(node, opset, inputs, builder, allowance, none));
  std::vector<Binding*> unknown;
  CollectUnknown(outputs, unknown);
  if (unknown.empty()) return outputs;

  NamedOperands named;
  for (const Binding* output : unknown) {
    named.emplace_back(absl::StrCat(named.size()), *output->operand);
  }
  WELDNN_ASSIGN_OR_RETURN(Graph graph, builder.Build(named));
  const bool runs = std::ranges::all_of(graph.values, IsSmall, &Value::type) &&
                    std::ranges::none_of(graph.nodes, IsSlowToEvaluate);
  WELDNN_RETURN_IF_ERROR(At(Place(node), allowance.Spend(CostOf(graph, runs))));
  if (!runs) return std::nullopt;
  WELDNN_ASSIGN_OR_RETURN(std::vector<Tensor> results,
                          EvaluateReference(graph, {}));
  for (size_t i = 0; i < unknown.size(); ++i) {
    unknown[i]->known = results[i].data;
    unknown[i]->operand.reset();
  }
  return outputs;
}

// Those of an integer tensor that is known, if it is no larger than a list.
std::optional<Bounds> BoundsOfKnown(const Binding& binding) {
  const DataType type = binding.type.data_type;
  if (!binding.known || binding.is_empty() ||
      (type != DataType::kInt32 && type != DataType::kInt64))
    return std::nullopt;
  const Tensor tensor{binding.type.fixed(), *binding.known};
  if (tensor.type.element_count() > kMaxListLength) return std::nullopt;
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  for (int64_t i = 0; i < tensor.type.element_count(); ++i) {
    least = std::min(least, tensor.Get(i).As<int64_t>());
    greatest = std::max(greatest, tensor.Get(i).As<int64_t>());
  }
  return Bounds{least, greatest, /*are_reached=*/true};
}

// Follows a table of positions on its way to a gather, which then needs no
// check when the model runs.
void PassOnBounds(std::string_view op, const Binding& input, Binding& output) {
  constexpr std::string_view kKeepAll[] = {"Expand",   "Flatten", "Reshape",
                                           "Squeeze",  "Tile",    "Transpose",
                                           "Unsqueeze"};
  const bool keeps_all = std::ranges::count(kKeepAll, op) > 0;
  if (output.type.is_fixed() && !input.bounds) return;
  if (output.known || (!keeps_all && op != "Slice")) return;
  output.bounds = input.bounds ? input.bounds : BoundsOfKnown(input);
  if (output.bounds && !keeps_all) output.bounds->are_reached = false;
}

// Nothing if it is left to the run.
absl::StatusOr<Folded> Fold(const NodeDef& node, int64_t opset,
                            const std::vector<Binding*>& inputs,
                            Allowance& allowance, Assumptions& assumptions) {
  // Weights must reach the compiler as the integers that they are.
  if (node.op.ends_with("DequantizeLinear") && !inputs.empty() &&
      inputs[0] != nullptr && inputs[0]->type.rank() > 1 &&
      BitWidth(inputs[0]->type.data_type) == 8)
    return std::nullopt;
  bool has_sizes = false;
  for (const Binding* input : inputs) {
    if (input == nullptr) continue;
    if (!input->type.is_fixed() || (!input->known && !input->sizes))
      return std::nullopt;
    has_sizes = has_sizes || input->sizes;
  }
  if (!has_sizes) return Evaluate(node, opset, inputs, allowance);
  // An error comes up again when the node is converted.
  const auto evaluate = [&](const std::vector<Binding*>& known) {
    return Evaluate(node, opset, known, allowance).value_or(std::nullopt);
  };
  return FoldSizes(node, inputs, evaluate, assumptions);
}

}  // namespace

Outputs ConvertNode(const NodeDef& node, int64_t opset,
                    const std::vector<Binding*>& inputs, GraphBuilder& builder,
                    Allowance& allowance, Assumptions& assumptions,
                    std::vector<RunTimeIndices>& unchecked) {
  // CastLike reads only the type of its second input, so a constant that is
  // cast like a tensor computed at run time is still a constant.
  std::vector<Binding*> read = inputs;
  Binding like;
  if (node.op == "CastLike" && read.size() == 2 && read[1] != nullptr &&
      !read[1]->sequence) {
    WELDNN_ASSIGN_OR_RETURN(like,
                            Binding::Empty({read[1]->declared_type(), {0}}));
    like.is_bool = read[1]->is_bool;
    read[1] = &like;
  }
  const absl::StatusOr<Folded> folded =
      Fold(node, opset, read, allowance, assumptions);
  if (folded.ok() && *folded) return **folded;
  Outputs outputs = folded.ok()
                        ? RunConverter(node, opset, inputs, builder, allowance,
                                       assumptions, &unchecked)
                        : folded.status();
  if (outputs.ok()) {
    if (!inputs.empty() && inputs.front() != nullptr && !outputs->empty())
      PassOnBounds(node.op, *inputs.front(), outputs->front());
    return outputs;
  }

  const auto is_empty = [](const Binding* input) {
    return input != nullptr && input->is_empty();
  };
  if (!absl::IsUnimplemented(outputs.status()) ||
      std::ranges::none_of(inputs, is_empty))
    return outputs;
  const auto convert = [&](const std::vector<Binding*>& stand_ins,
                           GraphBuilder& aside, Assumptions& assumed) {
    std::vector<RunTimeIndices> unused;
    return RunConverter(node, opset, stand_ins, aside, allowance, assumed,
                        &unused);
  };
  Folded empty = EmptyResults(inputs, convert, assumptions);
  if (!empty) return outputs;
  builder.TakeError().IgnoreError();
  return *std::move(empty);
}

}  // namespace weldnn::onnx
