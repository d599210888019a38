// Sine, cosine and tangent, for angles of any size.

#include <array>
#include <iterator>
#include <numbers>

#include "codegen/math/building_blocks.h"
#include "codegen/math/math.h"

namespace weldnn::codegen {
namespace {

using math::Angle;
using std::numbers::pi;

// Cody and Waite's reduction is accurate up to here.
constexpr double kLargestModestAngle = 0x1p18;

Angle ReduceModest(Value a) {
  // Their sum is π/2 to 72 bits.
  constexpr std::array kParts = {0x1.921fb6p0, -0x1.777a5cp-25,
                                 -0x1.ee59dap-50};
  const math::Whole n = math::RoundProduct(a, 2 / pi);
  // The products must not be rounded.
  const Scalar exact =
      a.emitter().target().has_fma ? Scalar::kF32 : Scalar::kF64;
  const Value count = Convert(n.value, exact);
  Value rest = Convert(a, exact);
  for (const double part : kParts) rest = Fma(count, -part, rest);
  return {n.bits, Convert(rest, Scalar::kF32)};
}

// Payne and Hanek's reduction: multiplies by 2/π one long digit at a time, and
// moves the whole part of the sum into the quadrant after each. A digit times a
// float32 has 50 bits, so float64 holds it exactly, and from 2^51 on it is a
// multiple of 4, a number of full turns. Every lane reads the same digits.
Angle ReduceHuge(Value a) {
  // These reach past the largest float32.
  const auto first_digits = absl::MakeSpan(math::kTwoOverPi).first(8);
  Emitter& e = a.emitter();
  const Value digits = e.Table(Scalar::kF64, first_digits);
  const Values initial = {e.Constant(Scalar::kI64, 0, a.lanes()),
                          e.Constant(Scalar::kF64, 0, a.lanes()),
                          Convert(a, Scalar::kF64)};
  const Values last =
      e.For(e.Int(0), e.Int(std::ssize(first_digits)), initial,
            [&](Value i, const Values& carried) -> Values {
              const Value quadrant = carried[0];
              const Value fraction = carried[1];
              const Value scaled = carried[2] * 0x1p-26;
              const Value digit =
                  Load(Advance(digits, Scalar::kF64, i), Scalar::kF64);
              const Value sum = fraction + Min(scaled * digit, 0x1p51);
              const math::Whole n = math::RoundProduct(sum, 1);
              return {quadrant + n.bits, sum - n.value, scaled};
            });
  return {Convert(last[0], Scalar::kI32),
          Convert(last[1] * (pi / 2), Scalar::kF32)};
}

// Reduces |x|. The rest of an infinity is NaN.
Angle Reduce(Value x) {
  const Value a = Abs(x);
  const Angle modest = ReduceModest(a);
  const Value is_large = a > kLargestModestAngle;
  const Values angle = a.emitter().If(
      Any(is_large),
      [&]() -> Values {
        const Angle huge = ReduceHuge(a);
        const Value is_huge = is_large & (a < math::kInfinity);
        return {Select(is_huge, huge.quadrant, modest.quadrant),
                Select(is_huge, huge.rest, modest.rest)};
      },
      [&]() -> Values { return {modest.quadrant, modest.rest}; });
  return {angle[0], angle[1]};
}

// The sine of an angle, `quadrants` further on.
Value Sine(const Angle& angle, int quadrants) {
  const Value r = angle.rest;
  const Value square = r * r;
  // For |r| ≤ 0.8, errors 4.6e-9 and 1.5e-10.
  const Value sine = Fma(
      r * square,
      math::Polynomial(square, {-0.16666654, 0.008332095, -0.0001950554}), r);
  const Value cosine = math::Polynomial(
      square, {1, -0.5, 0.04166664, -0.001388713, 2.4412086e-05});
  const Value quadrant = angle.quadrant + quadrants;
  return math::FlipSign(Select((quadrant << 31) < 0, cosine, sine),
                        quadrant << 30);
}

}  // namespace

Value Sin(Value x) { return math::FlipSign(Sine(Reduce(x), 0), math::Bits(x)); }

Value Cos(Value x) { return Sine(Reduce(x), 1); }

// The two calls' polynomials are merged as common subexpressions.
Value Tan(Value x) {
  const Angle angle = Reduce(x);
  return math::FlipSign(Sine(angle, 0) / Sine(angle, 1), math::Bits(x));
}

}  // namespace weldnn::codegen
