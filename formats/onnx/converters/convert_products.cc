// Matrix products.

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// The first two inputs, which are summed over these axes. A sum of no terms
// becomes that of one term of 0.
std::pair<Operand, Operand> Factors(NodeView& node, int first_axis,
                                    int second_axis) {
  ValueType a = node.Type(0);
  ValueType b = node.Type(1);
  const auto fill = [](ValueType& type, int axis) {
    return axis >= 0 && axis < type.rank() &&
           std::exchange(type.shape[axis], 1) == 0 && type.element_count() != 0;
  };
  if (fill(a, first_axis) && fill(b, second_axis))
    return {node.Full(a, 0), node.Full(b, 0)};
  return {node.Input(0), node.Input(1)};
}

// From opset 29, the first factor has any rank.
Outputs BatchedGemm(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(node.ShapeOf(1, 2, 2).status());
  Ints order = AxisRange(0, node.Type(0).rank());
  if (node.Flag("transA") && order.size() > 1)
    std::swap(order.back(), order.end()[-2]);
  const Operand a = node.Transpose(node.Input(0), order);
  const Operand b = node.Transpose(
      node.Input(1), node.Flag("transB") ? Ints{1, 0} : Ints{0, 1});
  const Operand y = node.Mul(MatrixProduct(node, a, b), node.Float("alpha", 1));
  const double beta = node.Float("beta", 1);
  if (beta == 0 || !node.Has(2)) return Output(node, y);
  const Operand c = node.Expand(node.Input(2), node.TypeOf(y).shape);
  return Output(node, node.Add(y, node.Mul(c, beta)));
}

Outputs Gemm(NodeView& node) {
  node.Ignore("broadcast");
  if (node.opset() >= 29 && node.Type(0).rank() != 2) return BatchedGemm(node);
  const bool turns_a = node.Flag("transA");
  const bool turns_b = node.Flag("transB");
  const auto [a, b] = Factors(node, turns_a ? 0 : 1, turns_b ? 1 : 0);
  const double beta = node.Float("beta", 1);
  // WebNN would multiply by 0, and so let NaN and infinity through.
  std::optional<Operand> c = beta == 0 ? std::nullopt : node.OptionalInput(2);
  if (c && node.Type(0).rank() == 2 && node.Type(1).rank() == 2) {
    c = node.Broadcastable(*c, {node.Type(0).shape[turns_a ? 1 : 0],
                                node.Type(1).shape[turns_b ? 0 : 1]});
  }
  const GemmOptions options{.c = c,
                            .alpha = node.Float("alpha", 1),
                            .beta = beta,
                            .a_transpose = turns_a,
                            .b_transpose = turns_b,
                            .label = node.label()};
  return Output(node, node.builder().Gemm(a, b, options));
}

Outputs MatMul(NodeView& node) {
  const auto [a, b] = Factors(node, node.Type(0).rank() - 1,
                              std::max(node.Type(1).rank() - 2, 0));
  return Output(node, MatrixProduct(node, a, b));
}

// Each row meets the matrices that it selects.
Outputs GroupedMatMul(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims rows, node.ShapeOf(0, 2, 2));
  WELDNN_ASSIGN_OR_RETURN(const Dims weights, node.ShapeOf(1, 3, 3));
  WELDNN_ASSIGN_OR_RETURN(const Dims picks, node.ShapeOf(2, 2, 2));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, {rows[0], picks[1]}));
  WELDNN_RETURN_IF_ERROR(CheckIndices(node, 2, {weights[0]}));
  const bool transposed = node.Flag("transB");
  const Dim& columns = weights[transposed ? 1 : 2];
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(3, {weights[0], columns}));
  Operand b = node.Gather(node.Input(1), node.Input(2), 0);
  if (transposed) b = node.Transpose(b, {0, 1, 3, 2});
  const Operand y = node.Reshape(
      node.Apply(Op::kMatmul, {node.InputAs(0, {rows[0], 1, 1, rows[1]}), b}),
      {rows[0], picks[1], columns});
  if (!node.Has(3)) return Output(node, y);
  return Output(node,
                node.Add(y, node.Gather(node.Input(3), node.Input(2), 0)));
}

constexpr Converter kConverters[] = {
    {"Gemm", 2, 3, Gemm},
    {"GroupedMatMul", 3, 4, GroupedMatMul},
    {"MatMul", 2, 2, MatMul},
};

}  // namespace

// WebNN's matmul takes no integers.
Operand PlainProduct(NodeView& node, Operand a, Operand b) {
  const auto [type, left] = node.TypeOf(a);
  Dims right = node.TypeOf(b).shape;
  if (IsFloat(type) || left.size() < 2 || right.size() < 2 ||
      !node.sizes().DemandEqual(left.back(), right.end()[-2],
                                "needs factors of one depth"))
    return node.Apply(Op::kMatmul, {a, b});
  Dims rows = left;
  rows.push_back(1);
  right.insert(right.end() - 2, 1);
  const Operand terms = node.Mul(node.Reshape(a, rows), node.Reshape(b, right));
  return node.Reduce(Op::kReduceSum, terms, {node.TypeOf(terms).rank() - 2},
                     /*keep=*/false);
}

// A vector takes part as a row or a column, and the result loses that axis.
Operand MatrixProduct(NodeView& node, Operand a, Operand b, Multiply multiply) {
  const bool row = node.TypeOf(a).rank() == 1;
  const bool column = node.TypeOf(b).rank() == 1;
  if (row) a = node.Reshape(a, {1, node.TypeOf(a).shape[0]});
  if (column) b = node.Reshape(b, {node.TypeOf(b).shape[0], 1});
  const Operand product = multiply(node, a, b);
  if (!node.builder().status().ok()) return product;
  Dims shape = node.TypeOf(product).shape;
  if (row) shape.erase(shape.end() - 2);
  if (column) shape.pop_back();
  return node.Reshape(product, shape);
}

absl::Span<const Converter> ProductConverters() { return kConverters; }

}  // namespace weldnn::onnx
