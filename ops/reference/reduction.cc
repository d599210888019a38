#include <cmath>
#include <cstdint>

#include "base/element.h"
#include "ops/reference/arithmetic.h"
#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {

Number Combine(Op op, DataType type, absl::Span<const Number> values) {
  const Arithmetic math(type);
  const auto fold = [&](Number total, auto combine) {
    for (const Number x : values) total = (math.*combine)(total, x);
    return total;
  };
  const auto sum_of = [&](auto term) {
    Number total = 0;
    for (const Number x : values) total = math.Add(total, term(x));
    return total;
  };
  const auto real = [&](Op inner) {
    return Combine(inner, type, values).As<double>();
  };
  switch (op) {
    case Op::kReduceL1:
      return sum_of([&](Number x) { return math.Abs(x); });
    case Op::kReduceL2:
      return std::sqrt(real(Op::kReduceSumSquare));
    case Op::kReduceLogSum:
      return std::log(real(Op::kReduceSum));
    case Op::kReduceLogSumExp: {
      const double max = real(Op::kReduceMax);
      if (!std::isfinite(max)) return max;
      const Number sum =
          sum_of([&](Number x) { return std::exp(x.As<double>() - max); });
      return max + std::log(sum.As<double>());
    }
    case Op::kReduceMax:
      return fold(Lowest(type), &Arithmetic::Max);
    case Op::kReduceMean:
      return values.empty()
                 ? 0
                 : real(Op::kReduceSum) / static_cast<double>(values.size());
    case Op::kReduceMin:
      return fold(Highest(type), &Arithmetic::Min);
    case Op::kReduceProduct:
      return fold(1, &Arithmetic::Mul);
    case Op::kReduceSumSquare:
      return sum_of([&](Number x) { return math.Mul(x, x); });
    default:
      return fold(0, &Arithmetic::Add);
  }
}

void Reduce(const Call& call) {
  const Tensor& x = call.operand(0);
  ForEachGroup(x, call.attributes.Ints("axes"), [&](const Group& group) {
    call.result().Set(group.number,
                      Combine(call.op, x.type.data_type, group.values));
  });
}

void ArgExtreme(const Call& call) {
  const Tensor& x = call.operand(0);
  const Arithmetic math(x.type.data_type);
  const auto beats = [&](Number a, Number b) {
    if (math.IsNaN(a)) return !math.IsNaN(b);
    return call.op == Op::kArgMax ? math.Less(b, a) : math.Less(a, b);
  };
  ForEachGroup(x, {call.attributes.Int("axis")}, [&](const Group& group) {
    size_t best = 0;
    for (size_t i = 1; i < group.values.size(); ++i) {
      if (beats(group.values[i], group.values[best])) best = i;
    }
    call.result().Set(group.number, best);
  });
}

void CumulativeSum(const Call& call) {
  const Tensor& x = call.operand(0);
  const Arithmetic math(x.type.data_type);
  const bool exclusive = call.attributes.Bool("exclusive");
  const bool reversed = call.attributes.Bool("reversed");
  ForEachGroup(x, {call.attributes.Int("axis")}, [&](const Group& group) {
    const size_t count = group.values.size();
    Number sum = 0;
    for (size_t step = 0; step < count; ++step) {
      const size_t i = reversed ? count - 1 - step : step;
      const Number next = math.Add(sum, group.values[i]);
      call.result().Set(group.offsets[i], exclusive ? sum : next);
      sum = next;
    }
  });
}

void Softmax(const Call& call) {
  const Tensor& x = call.operand(0);
  ForEachGroup(x, {call.attributes.Int("axis")}, [&](const Group& group) {
    const auto max =
        Combine(Op::kReduceMax, x.type.data_type, group.values).As<double>();
    const auto exp = [&](Number value) {
      return std::exp(value.As<double>() - max);
    };
    double sum = 0;
    for (const Number value : group.values) sum += exp(value);
    for (size_t i = 0; i < group.values.size(); ++i) {
      call.result().Set(group.offsets[i], exp(group.values[i]) / sum);
    }
  });
}

}  // namespace weldnn::reference
