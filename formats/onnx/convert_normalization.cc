// Normalizations and softmax.

#include <algorithm>
#include <optional>
#include <string>

#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

double Epsilon(NodeView& node) { return node.Float("epsilon", 1e-5); }

absl::Status CheckHasChannels(const TensorType& type) {
  if (type.rank() >= 2) return absl::OkStatus();
  return Invalid("the input is ", ToString(type),
                 ", but needs a batch and a channel axis");
}

// Normalizes over `axes`, with a scale and a bias that are broadcast.
Operand NormalizeAndScale(NodeView& node, const Ints& axes, Operand scale,
                          std::optional<Operand> bias) {
  Operand y = node.builder().LayerNormalization(
      node.Input(0),
      {.axes = axes, .epsilon = Epsilon(node), .label = node.label()});
  y = node.Apply(Op::kMul, {y, scale});
  return bias ? node.Apply(Op::kAdd, {y, *bias}) : y;
}

// With the input's own statistics. PyTorch standardizes weights in this way.
Outputs TrainingBatchNormalization(NodeView& node) {
  const TensorType& input = node.Type(0);
  WELDNN_RETURN_IF_ERROR(CheckHasChannels(input));
  Ints axes = AxisRange(1, input.rank());
  axes.front() = 0;
  Shape channels(input.rank() - 1, 1);
  channels.front() = input.shape[1];
  const Operand scale = node.Reshape(node.Input(1), channels);
  const Operand bias = node.Reshape(node.Input(2), channels);
  return Output(node, NormalizeAndScale(node, axes, scale, bias));
}

Outputs BatchNormalization(NodeView& node) {
  node.Ignore("momentum");
  if (!node.Flag("spatial", true)) return Unsupported("spatial=0");
  const bool has_statistics =
      std::any_of(node.outputs().begin() + 1, node.outputs().end(),
                  [](const std::string& name) { return !name.empty(); });
  if (node.opset() < 14 ? has_statistics : node.Flag("training_mode")) {
    return TrainingBatchNormalization(node);
  }
  const Operand x = node.Input(0);
  const BatchNormalizationOptions options{.scale = node.Input(1),
                                          .bias = node.Input(2),
                                          .epsilon = Epsilon(node),
                                          .label = node.label()};
  const Operand mean = node.Input(3);
  const Operand variance = node.Input(4);
  return Output(node,
                node.builder().BatchNormalization(x, mean, variance, options));
}

Outputs InstanceNormalization(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(CheckHasChannels(node.Type(0)));
  const Shape& shape = node.Type(0).shape;
  Operand x = node.Input(0);
  if (shape.size() != 4) {
    x = node.Reshape(x, {shape[0], shape[1], 1,
                         ElementCount(Shape(shape.begin() + 2, shape.end()))});
  }
  x = node.builder().InstanceNormalization(x, {.scale = node.Input(1),
                                               .bias = node.Input(2),
                                               .epsilon = Epsilon(node),
                                               .label = node.label()});
  return Output(node, node.Reshape(x, shape));
}

Outputs LayerNormalization(NodeView& node) {
  const TensorType& input = node.Type(0);
  if (const int64_t stash = node.Int("stash_type", 1); stash != 1) {
    return Unsupported("stash_type=", stash);
  }
  WELDNN_ASSIGN_OR_RETURN(int64_t axis,
                          ResolveAxis(node.Int("axis", -1), input.rank()));
  const Ints axes = AxisRange(axis, input.rank());
  const Operand scale = node.Input(1);
  const std::optional<Operand> bias = node.OptionalInput(2);
  const Shape normalized(input.shape.begin() + axis, input.shape.end());
  if (node.Type(1).shape != normalized ||
      (bias && node.Type(2).shape != normalized)) {
    return Output(node, NormalizeAndScale(node, axes, scale, bias));
  }
  return Output(node, node.builder().LayerNormalization(
                          node.Input(0),
                          {scale, bias, axes, Epsilon(node), node.label()}));
}

Operand PlainSoftmax(NodeView& node, Operand x, int64_t axis) {
  return node.builder().Softmax(x, axis, {node.label()});
}

// The logarithm of a softmax would lose whatever underflows in it.
Operand LogSoftmax(NodeView& node, Operand x, int64_t axis) {
  GraphBuilder& b = node.builder();
  const ReduceOptions along{
      .axes = {axis}, .keep_dimensions = true, .label = node.label()};
  const Operand shifted = node.Apply(Op::kSub, {x, b.ReduceMax(x, along)});
  const Operand log_sum =
      b.ReduceLogSum(node.Apply(Op::kExp, {shifted}), along);
  return node.Apply(Op::kSub, {shifted, log_sum});
}

// Before opset 13, all axes from `axis` on count as one.
template <Operand (*along_axis)(NodeView&, Operand, int64_t)>
Outputs Softmax(NodeView& node) {
  const TensorType& input = node.Type(0);
  const bool flatten = node.opset() < 13;
  WELDNN_ASSIGN_OR_RETURN(
      int64_t axis,
      ResolveAxis(node.Int("axis", flatten ? 1 : -1), input.rank()));
  Shape shape = input.shape;
  if (flatten) {
    shape[axis] = ElementCount(Shape(shape.begin() + axis, shape.end()));
    shape.resize(axis + 1);
  }
  const Operand y = along_axis(node, node.Reshape(node.Input(0), shape), axis);
  return Output(node, node.Reshape(y, input.shape));
}

constexpr Converter kConverters[] = {
    {"BatchNormalization", 5, 5, BatchNormalization},
    {"InstanceNormalization", 3, 3, InstanceNormalization},
    {"LayerNormalization", 2, 3, LayerNormalization},
    {"LogSoftmax", 1, 1, Softmax<LogSoftmax>},
    {"Softmax", 1, 1, Softmax<PlainSoftmax>},
};

}  // namespace

absl::Span<const Converter> NormalizationConverters() { return kConverters; }

}  // namespace weldnn::onnx
