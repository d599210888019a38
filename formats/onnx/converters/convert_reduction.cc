// Reductions, running sums and products, and global pools.

#include <algorithm>
#include <cmath>
#include <string>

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
                    Number identity,
                    Operand (*combine)(NodeView&, Operand, Operand)) {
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

constexpr Converter kConverters[] = {
    {"ArgMax", 1, 1, ArgExtreme<Op::kArgMax>},
    {"ArgMin", 1, 1, ArgExtreme<Op::kArgMin>},
    {"CumProd", 2, 2, CumProd},
    {"CumSum", 2, 2, CumSum},
    {"GlobalAveragePool", 1, 1, GlobalPool<Op::kReduceMean>},
    {"GlobalLpPool", 1, 1, GlobalLpPool},
    {"GlobalMaxPool", 1, 1, GlobalPool<Op::kReduceMax>},
    {"LogCumSumExp", 1, 1, LogCumSumExp},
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
