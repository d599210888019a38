#include "passes/decompose/elementwise.h"

#include "base/element.h"

namespace weldnn::decompose {
namespace {

bool IsSame(Number a, Number b, DataType type) {
  return IsFloat(type) ? a.As<double>() == b.As<double>()
                       : a.As<uint64_t>() == b.As<uint64_t>();
}

}  // namespace

Term Abs(Term x) {
  return IsSigned(x.data_type()) ? Apply(prim::Opcode::kAbs, x) : x;
}

Term Sign(Term x) {
  return Select(Less(0, x), x.Scalar(1),
                Select(Less(x, 0), x.Scalar(-1), x.Scalar(0)));
}

Term IsNaN(Term x) { return NotEqual(x, x); }

Term IsInfinite(Term x) { return Equal(Abs(x), Highest(x.data_type())); }

Term Clamp(Term x, Number low, Number high) {
  const DataType type = x.data_type();
  if (!IsSame(low.CastTo(type), Lowest(type), type)) x = Max(x, low);
  if (!IsSame(high.CastTo(type), Highest(type), type)) x = Min(x, high);
  return x;
}

Term ClampIndex(Term x, const Dim& low, const Dim& high) {
  if (low.is_number() && high.is_number())
    return Clamp(x, low.number(), high.number());
  if (IsSigned(x.data_type()) || !IsAtMost(low, 0)) x = Max(x, x.Size(low));
  return Min(x, x.Size(high));
}

Term Linear(Term x, double alpha, double beta) {
  if (alpha != 1) x = x * alpha;
  if (beta != 0) x = x + beta;
  return x;
}

Term Relu(Term x) { return Max(x, 0); }

// A select, since a product would make NaN of an infinite gradient.
Term ReluBackward(Term gradient, Term output) {
  return Select(LessEqual(output, 0), gradient.Scalar(0), gradient);
}

Term Prelu(Term x, Term slope) { return Select(Less(x, 0), x * slope, x); }

Term LeakyRelu(Term x, double alpha) { return Prelu(x, x.Scalar(alpha)); }

Term Elu(Term x, double alpha) {
  return Select(Less(x, 0), Linear(Apply(prim::Opcode::kExpm1, x), alpha, 0),
                x);
}

// The gate is scaled before it meets x, so that the largest x stay finite.
Term HardSwish(Term x) { return x * (Clamp(x + 3, 0, 6) * (1.0 / 6)); }

Term Softsign(Term x) { return x / (Abs(x) + 1); }

}  // namespace weldnn::decompose
