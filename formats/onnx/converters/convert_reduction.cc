// Reductions, global pools and matrix products.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "base/element.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// Each result is that of no elements at all.
Outputs ReduceEmpty(NodeView& node, Op op, const Ints& axes, bool keep) {
  const ValueType& input = node.Type(0);
  ValueType type{input.data_type, {}};
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      type.shape.push_back(input.shape[axis]);
    } else if (keep) {
      type.shape.push_back(1);
    }
  }
  if (type.element_count() == 0) return Output(Binding::Empty(type));
  if (op == Op::kReduceMean) {
    return Unsupported("the empty tensor ", input);
  }
  Number value = op == Op::kReduceProduct ? 1 : 0;
  if (op == Op::kReduceMin)
    value = node.Bound(0).is_bool ? Number(1) : Highest(type.data_type);
  if (op == Op::kReduceMax || op == Op::kReduceLogSum ||
      op == Op::kReduceLogSumExp) {
    value = Lowest(type.data_type);
  }
  return Output(node, node.Full(type, value));
}

Outputs ReduceOver(NodeView& node, Op op, const Ints& axes, bool keep) {
  if (node.Bound(0).is_empty()) return ReduceEmpty(node, op, axes, keep);
  const auto& [type, shape] = node.Type(0);
  if (op != Op::kReduceMean || IsFloat(type))
    return Output(node, node.Reduce(op, node.Input(0), axes, keep));
  Dim count = 1;
  for (const int64_t axis : axes) count *= shape[axis];
  const DataType wide = IsSigned(type) ? DataType::kInt64 : DataType::kUint64;
  const Operand sum =
      node.Reduce(Op::kReduceSum, node.Cast(node.Input(0), wide), axes, keep);
  return Output(node, node.Cast(node.Div(sum, node.Size(count, wide)), type));
}

template <Op op>
Outputs ArgExtreme(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(0));
  const bool last = node.Flag("select_last_index");
  Operand x = node.Input(0);
  if (last) x = node.Apply(Op::kReverse, {x}, {{"axes", Ints{axis}}});
  const Operand index =
      node.Apply(op, {x},
                 {{"axis", axis},
                  {"keepDimensions", node.Flag("keepdims", true)},
                  {"outputDataType", std::string("int64")}});
  if (!last) return Output(node, index);
  return Output(node, node.Sub(node.Size(node.Type(0).shape[axis] - 1), index));
}

absl::StatusOr<int64_t> AxisInput(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Number given, node.KnownScalar(1));
  return ResolveAxis(given.CastTo(DataType::kInt64).As<int64_t>(),
                     node.Type(0).rank());
}

// `x`, moved on along an axis by so many places, or back if that is negative.
Operand Shifted(NodeView& node, Operand x, int64_t axis, int64_t by,
                Number fill) {
  const Dim size = node.Type(0).shape[axis];
  return by < 0 ? node.Slice(node.Pad(x, axis, 0, -by, fill), axis, -by, size)
                : node.Slice(node.Pad(x, axis, by, 0, fill), axis, 0, size);
}

// Each round doubles how many elements a result holds. `step` is 1 or -1.
Operand Accumulated(NodeView& node, Operand x, int64_t axis, int64_t step,
                    Number identity, Multiply combine) {
  const Dim size = node.Type(0).shape[axis];
  int64_t reach = 1;
  for (; reach < Hint(size); reach *= 2)
    x = combine(node, x, Shifted(node, x, axis, step * reach, identity));
  node.sizes().AtLeast(reach, size, "takes a round for each doubling");
  return x;
}

Outputs CumProd(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, AxisInput(node));
  const int64_t step = node.Flag("reverse") ? -1 : 1;
  Operand x = node.Input(0);
  if (node.Flag("exclusive")) x = Shifted(node, x, axis, step, 1);
  const auto times = [](NodeView& e, Operand a, Operand b) {
    return e.Mul(a, b);
  };
  return Output(node, Accumulated(node, x, axis, step, 1, times));
}

Operand LogAddExp(NodeView& node, Operand a, Operand b) {
  const Operand top = node.Binary(Op::kMax, a, b);
  const Operand gap = node.Sub(node.Binary(Op::kMin, a, b), top);
  return node.Where(node.Apply(Op::kIsInfinite, {top}), top,
                    node.Add(top, node.Apply(Op::kSoftplus, {gap})));
}

Outputs LogCumSumExp(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(0));
  return Output(
      node, Accumulated(node, node.Input(0), axis, 1, -INFINITY, LogAddExp));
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

Outputs CumSum(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, AxisInput(node));
  return Output(
      node, node.builder().CumulativeSum(
                node.Input(0), axis,
                {node.Flag("exclusive"), node.Flag("reverse"), node.label()}));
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

Outputs GlobalLpPool(NodeView& node) {
  const int64_t p = node.Int("p", 2);
  if (p < 1) return Invalid("p is ", p, ", but must be at least 1");
  const Operand powers =
      node.Binary(Op::kPow, node.Apply(Op::kAbs, {node.Input(0)}), p);
  const Operand sum =
      node.Reduce(Op::kReduceSum, powers, AxisRange(2, node.Type(0).rank()));
  return Output(node, node.Binary(Op::kPow, sum, 1 / static_cast<double>(p)));
}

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

constexpr Converter kConverters[] = {
    {"ArgMax", 1, 1, ArgExtreme<Op::kArgMax>},
    {"ArgMin", 1, 1, ArgExtreme<Op::kArgMin>},
    {"CumProd", 2, 2, CumProd},
    {"CumSum", 2, 2, CumSum},
    {"Gemm", 2, 3, Gemm},
    {"GlobalAveragePool", 1, 1, GlobalPool<Op::kReduceMean>},
    {"GlobalLpPool", 1, 1, GlobalLpPool},
    {"GlobalMaxPool", 1, 1, GlobalPool<Op::kReduceMax>},
    {"GroupedMatMul", 3, 4, GroupedMatMul},
    {"LogCumSumExp", 1, 1, LogCumSumExp},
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

absl::Span<const Converter> ReductionConverters() { return kConverters; }

}  // namespace weldnn::onnx
