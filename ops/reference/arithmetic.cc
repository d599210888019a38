#include "ops/reference/arithmetic.h"

#include <cmath>
#include <cstdint>
#include <functional>

namespace weldnn::reference {

Number Arithmetic::Wrapping(Number a, Number b, auto operation) const {
  if (IsFloat(type_)) return operation(a.As<double>(), b.As<double>());
  return Cast(operation(a.As<uint64_t>(), b.As<uint64_t>()));
}

bool Arithmetic::Compare(Number a, Number b, auto operation) const {
  if (IsFloat(type_)) return operation(a.As<double>(), b.As<double>());
  if (IsSigned(type_)) return operation(a.As<int64_t>(), b.As<int64_t>());
  return operation(a.As<uint64_t>(), b.As<uint64_t>());
}

Number Arithmetic::Cast(Number x) const {
  if (IsFloat(type_)) return x.CastTo(type_);
  if (x.is_float()) return Number(std::trunc(x.As<double>())).CastTo(type_);
  const int unused = 64 - BitWidth(type_);
  const uint64_t high = x.As<uint64_t>() << unused;
  if (IsSigned(type_)) return static_cast<int64_t>(high) >> unused;
  return high >> unused;
}

Number Arithmetic::Add(Number a, Number b) const {
  return Wrapping(a, b, std::plus());
}

Number Arithmetic::Sub(Number a, Number b) const {
  return Wrapping(a, b, std::minus());
}

Number Arithmetic::Mul(Number a, Number b) const {
  return Wrapping(a, b, std::multiplies());
}

Number Arithmetic::Div(Number a, Number b) const {
  if (IsFloat(type_)) return a.As<double>() / b.As<double>();
  if (Equal(b, 0)) return 0;
  if (!IsSigned(type_)) return a.As<uint64_t>() / b.As<uint64_t>();
  if (Equal(b, -1)) return Neg(a);  // The lowest value would trap.
  return a.As<int64_t>() / b.As<int64_t>();
}

Number Arithmetic::Pow(Number base, Number exponent) const {
  if (IsFloat(type_)) return std::pow(base.As<double>(), exponent.As<double>());
  // The reciprocal of any other whole number truncates to 0.
  if (Less(exponent, 0) && !Equal(Abs(base), 1)) return 0;
  Number power = 1;
  for (auto bits = exponent.As<uint64_t>(); bits != 0; bits >>= 1) {
    if (bits % 2 != 0) power = Mul(power, base);
    base = Mul(base, base);
  }
  return power;
}

Number Arithmetic::Neg(Number x) const {
  return IsFloat(type_) ? -x.As<double>() : Sub(0, x);
}

Number Arithmetic::Abs(Number x) const {
  if (IsFloat(type_)) return std::abs(x.As<double>());
  return Less(x, 0) ? Neg(x) : x;
}

Number Arithmetic::Max(Number a, Number b) const {
  return Less(a, b) || IsNaN(b) ? b : a;
}

Number Arithmetic::Min(Number a, Number b) const {
  return Less(b, a) || IsNaN(b) ? b : a;
}

bool Arithmetic::Less(Number a, Number b) const {
  return Compare(a, b, std::less());
}

bool Arithmetic::Equal(Number a, Number b) const {
  return Compare(a, b, std::equal_to());
}

}  // namespace weldnn::reference
