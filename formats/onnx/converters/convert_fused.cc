// What ONNX Runtime's optimizer has fused, taken apart again for our own
// fusion.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/onnx/converters/activations.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// The first output of a standard operator, from this node's first inputs.
absl::StatusOr<Operand> Plain(NodeView& node, std::string_view op) {
  WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> outputs,
                          FindConverter(op)->convert(node));
  return outputs[0].ToOperand(node.builder());
}

Operand Plus(NodeView& node, Operand x, int optional_input) {
  return node.Has(optional_input) ? node.Add(x, node.Input(optional_input)) : x;
}

// `parameters` may leave some to their defaults.
Outputs Activated(NodeView& node, Operand x,
                  const std::vector<std::optional<double>>& parameters) {
  const std::string name = node.String("activation", "");
  if (name.empty()) return Output(node, x);
  WELDNN_ASSIGN_OR_RETURN(Activation activation, Activation::Named(name));
  for (int i = 0; i < std::ssize(parameters); ++i) {
    if (!parameters[i]) continue;
    if (i >= activation.parameter_count)
      return Invalid("the activation ", name, " has too many parameters");
    activation.parameters[i] = *parameters[i];
  }
  return Output(node, activation(node, x));
}

Outputs FusedConv(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Operand y, Plain(node, "Conv"));
  const auto list = node.Find<std::vector<double>>("activation_params")
                        .value_or(std::vector<double>());
  return Activated(node, Plus(node, y, 3), {list.begin(), list.end()});
}

Outputs FusedGemm(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Operand y, Plain(node, "Gemm"));
  const std::optional<double> beta = node.Find<double>("activation_beta");
  const std::optional<double> gamma = node.Find<double>("activation_gamma");
  return Activated(
      node, y, {node.Find<double>("activation_alpha"), gamma ? gamma : beta});
}

Outputs FusedMatMul(NodeView& node) {
  const auto factor = [&](int input, const std::string& letter) {
    const int rank = node.Type(input).rank();
    const bool moves_batch = node.Flag("transBatch" + letter);
    const bool turns = node.Flag("trans" + letter);
    Ints order = AxisRange(0, rank);
    // The first axis is then that of the rows.
    if (moves_batch && rank > 2)
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    if (turns && rank > 1) std::swap(order[rank - 2], order[rank - 1]);
    return node.Transpose(node.Input(input), order);
  };
  const Operand a = factor(0, "A");
  const Operand y = MatrixProduct(node, a, factor(1, "B"));
  const double alpha = node.Float("alpha", 1);
  return Output(node, alpha == 1 ? y : node.Mul(y, alpha));
}

Outputs Gelu(NodeView& node) {
  return Output(node, node.Apply(Op::kGelu, {Plus(node, node.Input(0), 1)}));
}

Outputs FastGelu(NodeView& node) {
  return Output(node, ApproximateGelu(node, Plus(node, node.Input(0), 1)));
}

Outputs GemmFastGelu(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Operand y, Plain(node, "MatMul"));
  return Output(node, ApproximateGelu(node, Plus(node, y, 2)));
}

Outputs QuickGelu(NodeView& node) {
  return Output(node, Swish(node, node.Input(0), node.Float("alpha", 1.702)));
}

Outputs BiasSplitGelu(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(0, 3, 3));
  const Dim half = FloorDiv(shape[2], 2);
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(0, {shape[0], shape[1], 2 * half}));
  const Operand x = Plus(node, node.Input(0), 1);
  const Operand gate = node.Apply(Op::kGelu, {node.Slice(x, 2, half, half)});
  return Output(node, node.Mul(node.Slice(x, 2, 0, half), gate));
}

Outputs BiasAdd(NodeView& node) {
  return Output(node, Plus(node, Plus(node, node.Input(0), 1), 2));
}

// Over the last axis, with the inputs `scale` and the one after it.
Operand LayerNorm(NodeView& node, Operand x, int scale) {
  return node.builder().LayerNormalization(
      x, {node.Input(scale), node.OptionalInput(scale + 1),
          Ints{node.TypeOf(x).rank() - 1}, node.Float("epsilon", 1e-12),
          node.label()});
}

template <bool kIsSimplified>
Outputs SkipLayerNormalization(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(node.ShapeOf(0, 2, 3).status());
  // The bias is that of the product ahead, in which it can then be added.
  const Operand sum =
      Plus(node, Plus(node, node.Input(0), kIsSimplified ? 3 : 4), 1);
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const Ints last = {node.TypeOf(sum).rank() - 1};
  const double epsilon = node.Float("epsilon", 1e-12);
  const Operand mean = node.Reduce(Op::kReduceMean, sum, last);
  const Operand deviation = RootMeanSquare(
      node, kIsSimplified ? sum : node.Sub(sum, mean), last, epsilon);
  const Operand y = kIsSimplified
                        ? node.Mul(node.Div(sum, deviation), node.Input(2))
                        : LayerNorm(node, sum, 2);
  const Operand center = kIsSimplified ? node.Full(node.TypeOf(mean), 0) : mean;
  return std::vector{Declare(node, y, node.Declared(0)),
                     Declare(node, center, DataType::kFloat32),
                     Declare(node, node.Div(1, deviation), DataType::kFloat32),
                     Declare(node, sum, node.Declared(0))};
}

Outputs EmbedLayerNormalization(NodeView& node) {
  constexpr int kWords = 2;
  constexpr int kPositions = 3;
  constexpr int kSegments = 4;
  constexpr int kScale = 5;
  constexpr int kMask = 7;
  constexpr int kPositionIds = 8;
  node.Ignore("mask_index_type");  // Only whether there is that output.
  if (!node.Has(kWords) || !node.Has(kPositions) || !node.Has(kScale) ||
      node.Has(1) != node.Has(kSegments))
    return Invalid("a table of embeddings, its ids or the scale is missing");
  WELDNN_ASSIGN_OR_RETURN(const Dims ids, node.ShapeOf(0, 2, 2));
  const auto look_up = [&](int table, int input) -> absl::StatusOr<Operand> {
    WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(table, 2, 2));
    // A float16 table is not widened as a whole.
    WELDNN_ASSIGN_OR_RETURN(
        const Operand rows,
        Binding(node.Bound(table)).ToOperand(node.builder()));
    if (!node.Has(input))
      return node.Cast(node.Slice(rows, 0, 0, ids[1]), DataType::kFloat32);
    WELDNN_RETURN_IF_ERROR(CheckIndices(node, input, {shape[0]}));
    return node.Cast(node.Gather(rows, node.Input(input), 0),
                     DataType::kFloat32);
  };
  WELDNN_ASSIGN_OR_RETURN(const Operand words, look_up(kWords, 0));
  WELDNN_ASSIGN_OR_RETURN(const Operand positions,
                          look_up(kPositions, kPositionIds));
  Operand sum = node.Add(words, positions);
  if (node.Has(kSegments)) {
    WELDNN_ASSIGN_OR_RETURN(const Operand segments, look_up(kSegments, 1));
    sum = node.Add(sum, segments);
  }
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(kMask, ids));
  const Operand lengths =
      node.Has(kMask) ? node.Reduce(Op::kReduceSum,
                                    node.Cast(node.Equal(node.Input(kMask), 1),
                                              DataType::kInt32),
                                    {1}, /*keep=*/false)
                      : node.Full({DataType::kInt32, {ids[0]}}, 0);
  return OutputList(node, {LayerNorm(node, sum, kScale), lengths, sum});
}

// With the inputs 3 and 4 it is SkipGroupNorm.
Outputs GroupNorm(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(0, 4, 4));
  const bool is_last = node.Flag("channels_last", true);
  const Ints to_first = is_last ? Ints{0, 3, 1, 2} : Ints{0, 1, 2, 3};
  const Ints back = is_last ? Ints{0, 2, 3, 1} : to_first;
  if (is_last) shape = {shape[0], shape[3], shape[1], shape[2]};
  Operand sum = node.Transpose(node.Input(0), to_first);
  if (node.Has(3)) {
    sum = node.Add(sum, node.Type(3).rank() == 4
                            ? node.Transpose(node.Input(3), to_first)
                            : node.InputAs(3, {shape[0], shape[1], 1, 1}));
  }
  const Dims channels = {shape[1], 1, 1};
  if (node.Has(4)) sum = node.Add(sum, node.InputAs(4, channels));
  WELDNN_ASSIGN_OR_RETURN(Operand y,
                          StandardizeGroups(node, sum, shape, "groups"));
  y = node.Add(node.Mul(node.Reshape(y, shape), node.InputAs(1, channels)),
               node.InputAs(2, channels));
  const int64_t activation = node.Int("activation", 0);
  if (activation != 0 && activation != 1)
    return Unsupported("activation=", activation);
  if (activation == 1) y = Swish(node, y, 1);
  return OutputList(node, {node.Transpose(y, back), node.Transpose(sum, back)});
}

constexpr Converter kConverters[] = {
    {"com.microsoft.BiasAdd", 3, 3, BiasAdd},
    {"com.microsoft.BiasGelu", 2, 2, Gelu},
    {"com.microsoft.BiasSplitGelu", 2, 2, BiasSplitGelu},
    {"com.microsoft.EmbedLayerNormalization", 1, 9, EmbedLayerNormalization},
    {"com.microsoft.FastGelu", 1, 2, FastGelu},
    {"com.microsoft.FusedConv", 2, 4, FusedConv},
    {"com.microsoft.FusedGemm", 2, 3, FusedGemm},
    {"com.microsoft.FusedMatMul", 2, 2, FusedMatMul},
    {"com.microsoft.Gelu", 1, 1, Gelu},
    {"com.microsoft.GemmFastGelu", 2, 3, GemmFastGelu},
    {"com.microsoft.GroupNorm", 3, 3, GroupNorm},
    {"com.microsoft.QuickGelu", 1, 1, QuickGelu},
    {"com.microsoft.SkipGroupNorm", 4, 5, GroupNorm},
    {"com.microsoft.SkipLayerNormalization", 3, 5,
     SkipLayerNormalization<false>},
    {"com.microsoft.SkipSimplifiedLayerNormalization", 3, 4,
     SkipLayerNormalization<true>},
};

}  // namespace

absl::Span<const Converter> FusedConverters() { return kConverters; }

}  // namespace weldnn::onnx
