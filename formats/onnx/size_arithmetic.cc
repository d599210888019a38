#include "formats/onnx/size_arithmetic.h"

#include <bit>
#include <cmath>
#include <cstdint>

namespace weldnn::onnx {
namespace {

using Element = SizeArithmetic::Element;

// float32 holds the integers up to this. A quotient of one of them is never
// rounded to an integer, so rounding it down or up is exact too.
constexpr int64_t kMaxExact = (1 << 24) - 1;

}  // namespace

Element ToFraction(double value) {
  if (!(std::abs(value) <= kMaxExact) || (value == 0 && std::signbit(value)))
    return std::nullopt;
  for (int64_t denominator = 1; denominator <= int64_t{1} << 32;
       denominator *= 2) {
    const double numerator = value * static_cast<double>(denominator);
    if (numerator == std::floor(numerator))
      return SizeElement{static_cast<int64_t>(numerator), denominator};
  }
  return std::nullopt;
}

bool SizeArithmetic::IsExact(const SizeElement& x) {
  return !is_float_ ||
         (x.denominator.is_number() &&
          std::has_single_bit(static_cast<uint64_t>(x.denominator.number())) &&
          IsShort(x.numerator));
}

Element SizeArithmetic::Unary(std::string_view op, const SizeElement& x) {
  const auto& [n, d] = x;
  if (op == "Neg") return SizeElement{-n, d};
  if (op == "Abs") return SizeElement{sizes_.Greatest(n, -n), d};
  if (op == "Relu") return SizeElement{sizes_.Greatest(n, 0), d};
  if (d == 1) return x;
  if (op == "Round" || !IsShort(n)) return std::nullopt;
  return SizeElement{op == "Floor" ? FloorDiv(n, d) : CeilDiv(n, d)};
}

Element SizeArithmetic::Cast(const SizeElement& x, DataType type,
                             bool to_bool) {
  if (to_bool) return SizeElement{IsEqual(x.numerator, 0) ? 0 : 1};
  if (!is_float_ || IsFloat(type)) return x;
  if (!IsShort(x.numerator)) return std::nullopt;
  return SizeElement{Truncate(x.numerator, x.denominator)};
}

Element SizeArithmetic::Binary(std::string_view op, const SizeElement& a,
                               const SizeElement& b) {
  if (!IsExact(a) || !IsExact(b)) return std::nullopt;
  // Over one denominator.
  const Dim x = a.numerator * b.denominator;
  const Dim y = b.numerator * a.denominator;
  const Dim d = a.denominator * b.denominator;
  if (HasNoValue(x) || HasNoValue(y)) return std::nullopt;
  if (op == "Add") return SizeElement{x + y, d};
  if (op == "Sub") return SizeElement{x - y, d};
  if (op == "Mul") return SizeElement{a.numerator * b.numerator, d};
  if (op == "Min") return SizeElement{sizes_.Least(x, y), d};
  if (op == "Max") return SizeElement{sizes_.Greatest(x, y), d};
  if (op == "Div" || op == "Mod" || op == "Fmod") return Divide(op, x, y);
  const bool holds = op == "Equal"            ? IsEqual(x, y)
                     : op == "GreaterOrEqual" ? IsNoLess(x, y)
                     : op == "LessOrEqual"    ? IsNoLess(y, x)
                     : op == "Less"           ? !IsNoLess(x, y)
                                              : !IsNoLess(y, x);
  return SizeElement{holds ? 1 : 0};
}

bool SizeArithmetic::IsEqual(const Dim& a, const Dim& b) {
  return sizes_.Equal(a, b, "compares sizes");
}

bool SizeArithmetic::IsNoLess(const Dim& a, const Dim& b) {
  return sizes_.AtLeast(a, b, "compares sizes");
}

bool SizeArithmetic::IsShort(const Dim& n) {
  constexpr std::string_view kReason = "computes with a size as a float32";
  return Hint(n) <= kMaxExact && Hint(n) >= -kMaxExact &&
         sizes_.AtLeast(kMaxExact, n, kReason) &&
         sizes_.AtLeast(n, -kMaxExact, kReason);
}

Dim SizeArithmetic::Truncate(const Dim& n, const Dim& d) {
  if (const std::optional<Dim> exact = DivideExactly(n, d)) return *exact;
  return sizes_.AtLeast(n, 0, "rounds toward zero") ? FloorDiv(n, d)
                                                    : CeilDiv(n, d);
}

Element SizeArithmetic::Divide(std::string_view op, const Dim& x,
                               const Dim& y) {
  // A remainder of floats is left to the run.
  if (Hint(y) == 0 || (is_float_ && op != "Div")) return std::nullopt;
  const int sign = Hint(y) > 0 ? 1 : -1;
  const Dim n = x * sign;
  const Dim d = y * sign;
  if (HasNoValue(n) || HasNoValue(d)) return std::nullopt;
  sizes_.AtLeast(d, 1, "divides by a size");
  if (is_float_) return SizeElement{n, d};
  if (op == "Mod") return SizeElement{Mod(n, d) * sign};
  const Dim quotient = Truncate(n, d);
  return SizeElement{op == "Div" ? quotient : x - quotient * y};
}

}  // namespace weldnn::onnx
