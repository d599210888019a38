// Reductions, global pools and matrix products.

#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

Outputs ReduceOver(NodeView& node, Op op, const Ints& axes, bool keep) {
  const std::vector<Operand> results = node.builder().Apply(
      op, {node.Input(0)}, {{"axes", axes}, {"keepDimensions", keep}},
      node.label());
  return Output(node, results.front());
}

template <Op op>
Outputs Reduce(NodeView& node) {
  const int rank = node.Type(0).rank();
  const int64_t since = op == Op::kReduceSum ? 13 : 18;
  WELDNN_ASSIGN_OR_RETURN(Ints axes, node.List("axes", 1, since));
  WELDNN_ASSIGN_OR_RETURN(axes, ResolveAxes(axes, rank));
  if (!node.Flag("noop_with_empty_axes") && axes.empty()) {
    axes = AxisRange(0, rank);
  }
  return ReduceOver(node, op, axes, node.Flag("keepdims", true));
}

template <Op op>
Outputs GlobalPool(NodeView& node) {
  return ReduceOver(node, op, AxisRange(2, node.Type(0).rank()), /*keep=*/true);
}

Outputs Gemm(NodeView& node) {
  const Operand a = node.Input(0);
  const Operand b = node.Input(1);
  const GemmOptions options{.c = node.OptionalInput(2),
                            .alpha = node.Float("alpha", 1),
                            .beta = node.Float("beta", 1),
                            .a_transpose = node.Flag("transA"),
                            .b_transpose = node.Flag("transB"),
                            .label = node.label()};
  return Output(node, node.builder().Gemm(a, b, options));
}

// A vector takes part as a row or a column, and the result loses that axis.
Outputs MatMul(NodeView& node) {
  const bool row = node.Type(0).rank() == 1;
  const bool column = node.Type(1).rank() == 1;
  Operand a = node.Input(0);
  Operand b = node.Input(1);
  if (row) a = node.Reshape(a, {1, node.Type(0).shape[0]});
  if (column) b = node.Reshape(b, {node.Type(1).shape[0], 1});
  const Operand product = node.Apply(Op::kMatmul, {a, b});
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  Shape shape = node.builder().TypeOf(product).shape;
  if (row) shape.erase(shape.end() - 2);
  if (column) shape.pop_back();
  return Output(node, node.Reshape(product, shape));
}

constexpr Converter kConverters[] = {
    {"Gemm", 2, 3, Gemm},
    {"GlobalAveragePool", 1, 1, GlobalPool<Op::kReduceMean>},
    {"GlobalMaxPool", 1, 1, GlobalPool<Op::kReduceMax>},
    {"MatMul", 2, 2, MatMul},
    {"ReduceL1", 1, 2, Reduce<Op::kReduceL1>},
    {"ReduceL2", 1, 2, Reduce<Op::kReduceL2>},
    {"ReduceLogSum", 1, 2, Reduce<Op::kReduceLogSum>},
    {"ReduceLogSumExp", 1, 2, Reduce<Op::kReduceLogSumExp>},
    {"ReduceMax", 1, 2, Reduce<Op::kReduceMax>},
    {"ReduceMean", 1, 2, Reduce<Op::kReduceMean>},
    {"ReduceMin", 1, 2, Reduce<Op::kReduceMin>},
    {"ReduceProd", 1, 2, Reduce<Op::kReduceProduct>},
    {"ReduceSum", 1, 2, Reduce<Op::kReduceSum>},
    {"ReduceSumSquare", 1, 2, Reduce<Op::kReduceSumSquare>},
};

}  // namespace

absl::Span<const Converter> ReductionConverters() { return kConverters; }

}  // namespace weldnn::onnx
