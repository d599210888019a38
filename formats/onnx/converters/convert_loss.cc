// Classification losses.

#include <string>
#include <utility>

#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// `log_probabilities` has the first input's shape, with the classes on axis 1.
absl::StatusOr<Operand> Loss(NodeView& node, Operand log_probabilities) {
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(0, 2));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, {shape[1]}));
  const Dim classes = std::exchange(shape[1], 1);
  const Operand target = node.Cast(node.Input(1), DataType::kInt64);
  const Operand picked = node.Apply(
      Op::kGatherElements, {log_probabilities, node.Reshape(target, shape)},
      {{"axis", int64_t{1}}});
  shape.erase(shape.begin() + 1);
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, shape));

  Operand weight = node.Has(2) ? node.Gather(node.Input(2), target, 0)
                               : node.Expand(node.Scalar(1), shape);
  Operand loss =
      node.Mul(node.Apply(Op::kNeg, {node.Reshape(picked, shape)}), weight);
  Operand counted = target;
  if (const auto ignored = node.Find<int64_t>("ignore_index")) {
    const Operand skip = node.Equal(target, *ignored);
    weight = node.Where(skip, 0, weight);
    loss = node.Where(skip, 0, loss);
    counted = node.Where(skip, 0, target);
  }
  node.unchecked().push_back({.indices = counted, .sizes = {classes}});
  const auto sum = [&](Operand x) {
    return node.Reduce(Op::kReduceSum, x, AxisRange(0, std::ssize(shape)),
                       /*keep=*/false);
  };
  const std::string reduction = node.String("reduction", "mean");
  if (reduction == "none") return loss;
  if (reduction == "sum") return sum(loss);
  if (reduction != "mean") return Unsupported("reduction=", reduction);
  const Operand total = sum(loss);
  return node.Div(total, sum(weight));
}

Outputs NegativeLogLikelihood(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Operand loss, Loss(node, node.Input(0)));
  return Output(node, loss);
}

Outputs SoftmaxCrossEntropy(NodeView& node) {
  const Operand log_probabilities = LogSoftmax(node, node.Input(0), 1);
  WELDNN_ASSIGN_OR_RETURN(const Operand loss, Loss(node, log_probabilities));
  return OutputList(node, {loss, log_probabilities});
}

constexpr Converter kConverters[] = {
    {"NegativeLogLikelihoodLoss", 2, 3, NegativeLogLikelihood},
    {"SoftmaxCrossEntropyLoss", 2, 3, SoftmaxCrossEntropy},
};

}  // namespace

absl::Span<const Converter> LossConverters() { return kConverters; }

}  // namespace weldnn::onnx
