#include "passes/decompose/reduction.h"

#include "base/element.h"
#include "passes/decompose/elementwise.h"
#include "passes/decompose/movement.h"

namespace weldnn::decompose {
namespace {

using enum prim::Opcode;

Term LogSumExp(Term x, const std::vector<int>& axes) {
  // Shifting by an infinite maximum would make NaN of an infinite answer.
  const Term max = x.Reduce(kMax, axes);
  const Term shift = Select(IsInfinite(max), x.Scalar(0), max);
  return Apply(kLog, Sum(Apply(kExp, x - shift), axes)) + shift;
}

Term ReduceKeepingAxes(Op op, Term x, const std::vector<int>& axes) {
  switch (op) {
    case Op::kReduceL1:
      return Sum(Abs(x), axes);
    case Op::kReduceL2:
      return Apply(kSqrt, Sum(x * x, axes));
    case Op::kReduceLogSum:
      return Apply(kLog, Sum(x, axes));
    case Op::kReduceLogSumExp:
      return LogSumExp(x, axes);
    case Op::kReduceMax:
      return x.Reduce(kMax, axes);
    case Op::kReduceMean:
      return Mean(x, axes);
    case Op::kReduceMin:
      return x.Reduce(kMin, axes);
    case Op::kReduceProduct:
      return x.Reduce(kMul, axes);
    case Op::kReduceSumSquare:
      return Sum(x * x, axes);
    default:
      return Sum(x, axes);
  }
}

// One pass over slices, whose lanes are all busy.
Term BestOfFew(prim::Opcode extreme, Term x, int axis) {
  Term best = x.Slice(axis, 0, 1);
  Term index = x.Sibling(x.builder().Scalar(DataType::kInt32, 0));
  for (int64_t i = 1; i < x.shape()[axis].number(); ++i) {
    const Term next = x.Slice(axis, i, 1);
    Term wins = extreme == kMax ? Less(best, next) : Less(next, best);
    if (IsFloat(x.data_type())) wins = wins | (IsNaN(next) & Equal(best, best));
    index = Select(wins, index.Scalar(i), index);
    best = Select(wins, next, best);
  }
  return index;
}

}  // namespace

Term Sum(Term x, const std::vector<int>& axes) { return x.Reduce(kAdd, axes); }

// A true division, so that equal elements have exactly themselves as their mean
// wherever their sum is exact.
Term Mean(Term x, const std::vector<int>& axes) {
  const Term sum = Sum(x, axes);
  Dim count = 1;
  for (const int axis : axes) count *= x.shape()[axis];
  return sum / sum.Size(count);
}

Term Reduce(Op op, const Call& call) {
  return ReduceKeepingAxes(op, call.operand(0), call.axes())
      .Reshape(call.result_shape());
}

Term ArgExtreme(prim::Opcode extreme, const Call& call) {
  const Term x = call.operand(0);
  constexpr int64_t kFewCandidates = 6;
  if (const Dim& count = x.shape()[call.axis()];
      count.is_number() && count.number() > 1 &&
      count.number() <= kFewCandidates)
    return BestOfFew(extreme, x, call.axis()).Reshape(call.result_shape());
  Term wins = Equal(x, x.Reduce(extreme, {call.axis()}));
  if (IsFloat(x.data_type())) wins = wins | IsNaN(x);
  const Term index = x.Iota(x.shape(), call.axis());
  return Select(wins, index, index.Scalar(Highest(index.data_type())))
      .Reduce(kMin, {call.axis()})
      .Reshape(call.result_shape());
}

Term Softmax(const Call& call) {
  const Term x = call.operand(0);
  const Term exp = Apply(kExp, x - x.Reduce(kMax, {call.axis()}));
  return exp * (1 / Sum(exp, {call.axis()}));
}

Term CumulativeSum(const Call& call) {
  const int axis = call.axis();
  const bool reversed = call.attributes.Bool("reversed");
  Term x = call.operand(0);
  if (reversed) x = x.Reverse(axis);
  if (call.attributes.Bool("exclusive")) {
    x = PadAxis(x, axis, 1, 0).Slice(axis, 0, x.shape()[axis]);
  }
  const Term sums = x.Then(prim::Scan{axis}, x.shape());
  return reversed ? sums.Reverse(axis) : sums;
}

}  // namespace weldnn::decompose
