// Reductions, global pools and matrix products.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/element.h"
#include "formats/onnx/converters.h"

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
  return Output(node, node.Reduce(op, node.Input(0), axes, keep));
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

// Whether `a` is the greater. NaN is greater than any number.
Operand Above(NodeView& node, Operand a, Operand b) {
  const Operand above = node.Less(b, a);
  if (!IsFloat(node.TypeOf(a).data_type)) return above;
  return node.Binary(
      Op::kLogicalOr, above,
      node.Less(node.Apply(Op::kIsNaN, {b}), node.Apply(Op::kIsNaN, {a})));
}

// WebNN cannot sort, but an element's place is the count of those ahead of it.
Outputs TopK(NodeView& node) {
  constexpr int64_t kMaxComparisons = 1 << 28;
  node.Ignore("sorted");
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(0, 1));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(-1));
  WELDNN_ASSIGN_OR_RETURN(const Dims given, node.Has(1)
                                                ? node.KnownSizes(1)
                                                : Dims{node.Int("k", 0)});
  const Dim size = shape[axis];
  if (given.size() != 1 ||
      !node.sizes().DemandAtLeast(given[0], 1, "needs a k of at least 1") ||
      !node.sizes().DemandAtLeast(size, given[0],
                                  "needs k elements to choose from")) {
    return Invalid("k is ", given, ", but must be one number from 1 to ", size);
  }
  if (!node.sizes().AtLeast(FloorDiv(kMaxComparisons, size), Product(shape),
                            "compares all pairs along its axis")) {
    return Unsupported("ranking ", shape, " along axis ", axis);
  }
  const Dim outer = Product(Dims(shape.begin(), shape.begin() + axis));
  const Dim inner = Product(Dims(shape.begin() + axis + 1, shape.end()));
  Operand self = node.InputAs(0, {outer, size, 1, inner});
  Operand other = node.InputAs(0, {outer, 1, size, inner});
  if (!node.Flag("largest", true)) std::swap(self, other);
  const Operand earlier = node.Less(node.Iota(size, 1), node.Iota(size, 2));
  const Operand ahead =
      node.Where(Above(node, other, self), 1,
                 node.Where(Above(node, self, other), 0, earlier));
  const Operand places = node.Reduce(
      Op::kReduceSum, node.Cast(ahead, DataType::kInt32), {2}, /*keep=*/false);
  const Operand all = node.Expand(node.Iota(size, 1), {outer, size, inner});
  const Operand order = node.Apply(Op::kScatterElements, {all, places, all},
                                   {{"axis", int64_t{1}}});
  shape[axis] = given[0];
  const Operand indices =
      node.Reshape(node.Slice(order, 1, 0, given[0]), shape);
  return OutputList(node,
                    {node.Apply(Op::kGatherElements, {node.Input(0), indices},
                                {{"axis", axis}}),
                     indices});
}

Outputs CumSum(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Number given, node.KnownScalar(1));
  WELDNN_ASSIGN_OR_RETURN(
      const int64_t axis,
      ResolveAxis(given.CastTo(DataType::kInt64).As<int64_t>(),
                  node.Type(0).rank()));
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

Outputs Gemm(NodeView& node) {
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
  const Multiply multiply = [](NodeView& view, Operand a, Operand b) {
    return view.Apply(Op::kMatmul, {a, b});
  };
  const auto [a, b] = Factors(node, node.Type(0).rank() - 1,
                              std::max(node.Type(1).rank() - 2, 0));
  return Output(node, MatrixProduct(node, a, b, multiply));
}

constexpr Converter kConverters[] = {
    {"ArgMax", 1, 1, ArgExtreme<Op::kArgMax>},
    {"ArgMin", 1, 1, ArgExtreme<Op::kArgMin>},
    {"CumSum", 2, 2, CumSum},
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
    {"TopK", 1, 2, TopK},
};

}  // namespace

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
