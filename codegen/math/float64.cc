#include "codegen/math/float64.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/math/building_blocks.h"

namespace weldnn::codegen::float64 {
namespace {

using math::Angle;
using math::kInfinity;
using math::kNan;
using math::kTwoOverPi;

constexpr int kFractionBits = 52;
constexpr int kExponentBias = 1023;

// ln 2 to 32 bits, so that its product with any exponent is exact, and the
// rest.
constexpr double kLn2High = 0x1.62e42feep-1;
constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

Value Bits(Value x) { return BitCast(x, Scalar::kI64); }
Value FromBits(Value bits) { return BitCast(bits, Scalar::kF64); }

// `x`, negated where `sign` has its sign bit set.
Value FlipSign(Value x, Value sign) {
  return FromBits(Bits(x) ^ (Bits(sign) & INT64_MIN));
}

// The polynomial whose coefficient of x^k is `term(k)`.
Value Series(Value x, int count, absl::FunctionRef<double(int)> term) {
  std::vector<double> coefficients(count);
  for (int k = 0; k < count; ++k) coefficients[k] = term(k);
  return math::Polynomial(x, coefficients);
}

double InverseFactorial(int n) {
  double product = 1;
  for (int k = 2; k <= n; ++k) product *= k;
  return 1 / product;
}

// Applies `step` for k from `count` down to 1.
Value Backward(Value last, int count,
               absl::FunctionRef<Value(Value k, Value)> step) {
  Emitter& e = last.emitter();
  return e.For(e.Int(0), e.Int(count), {last}, [&](Value i, const Values& x) {
    return Values{step(count - Convert(i, Scalar::kF64), x[0])};
  })[0];
}

// A number of twice the precision, as a sum that is not carried out.
struct Pair {
  Value high;
  Value low;
};

Pair Sum(const Term& a, Value b) {
  const Value sum = a + b;
  const Value of_b = sum - a;
  return {sum, (a - (sum - of_b)) + (b - of_b)};
}

// Into 26 bits and 27.
Pair Halves(Value x) {
  const Value high = FromBits(Bits(x) & -(int64_t{1} << 27));
  return {high, x - high};
}

Pair Product(Value a, Value b) {
  const auto [a1, a0] = Halves(a);
  const auto [b1, b0] = Halves(b);
  const Value product = a * b;
  return {product, (((a1 * b1 - product) + a1 * b0) + a0 * b1) + a0 * b0};
}

// (e^r - 1 - r) / r², for |r| ≤ 0.35.
Value ExpTail(Value r) {
  return Series(r, 13, [](int k) { return InverseFactorial(k + 2); });
}

Value ExpOfPair(const Pair& x) {
  constexpr double kSaturated = 750;
  const Value high = math::Clamp(x.high, -kSaturated, kSaturated);
  const Value low = Select(Abs(high) < kSaturated, x.low, 0);
  const Value n = math::RoundProduct(high, std::numbers::log2e).value;
  const auto [r, error] = Sum(high - n * kLn2High, low - n * kLn2Low);
  const auto [line, rest] = Sum(1, r);
  const Value power = line + (rest + (r * r * ExpTail(r) + error * line));
  // One power of two could not reach from the subnormals up to overflow.
  const math::Whole half = math::RoundProduct(n, 0.5, kExponentBias);
  return power * half.PowerOfTwo() *
         math::RoundProduct(n - half.value, 1, kExponentBias).PowerOfTwo();
}

// With |x| = 2^exponent·m and s = (m - 1) / (m + 1), log m is 2·atanh s.
Pair LogOfMagnitude(Value x) {
  constexpr auto kRootHalf = std::bit_cast<int64_t>(std::numbers::sqrt2 / 2);
  constexpr int64_t kUnit = int64_t{1} << kFractionBits;
  const Value a = Abs(x);
  const Value bits =
      Select(a < 0x1p-1022, Bits(a * 0x1p54) - 54 * kUnit, Bits(a)) - kRootHalf;
  const Value exponent =
      Convert(Convert(bits >> kFractionBits, Scalar::kI32), Scalar::kF64);
  const Value m = FromBits((bits & (kUnit - 1)) + kRootHalf);
  const Pair divisor = Sum(1, m);
  const Value s = (m - 1) / divisor.high;
  const Pair back = Product(s, divisor.high);
  const Value error =
      ((m - 1 - back.high) - back.low - s * divisor.low) / divisor.high;
  const Value tail =
      s * s * s * Series(s * s, 12, [](int k) { return 2.0 / (2 * k + 3); });
  const auto [high, low] = Sum(exponent * kLn2High, s + s);
  const Pair log =
      Sum(high, low + (exponent * kLn2Low + (tail + 2 * error * (1 + s * s))));
  return {Select(Equal(a, 0), -kInfinity, Select(a < kInfinity, log.high, a)),
          log.low};
}

struct ErrorFunction {
  Value erf;
  Value erfc;
};

// Of `a`, which is finite and not negative. A series serves near 0, and a
// continued fraction further out.
ErrorFunction Integrate(Value a, const Pair& square) {
  const Value bell =
      ExpOfPair({-square.high, -square.low}) * std::numbers::inv_sqrtpi;
  const Value one = a.emitter().Constant(Scalar::kF64, 1, a.lanes());
  const Value erf = 2 * bell * a * Backward(one, 28, [&](Value k, Value inner) {
                      return 1 + square.high * inner / (k + 0.5);
                    });
  const Value erfc = bell / Backward(a, 112, [&](Value k, Value inner) {
                       return a + 0.5 * k / inner;
                     });
  const Value is_near = a < 1.5;
  return {Select(is_near, erf, 1 - erfc), Select(is_near, 1 - erf, erfc)};
}

// Up to here, a count of quadrants times 33 bits is exact.
constexpr double kLargestModestAngle = 0x1p20;

Angle ReduceModest(Value a) {
  constexpr std::array kHalfPi = {0x1.921fb544p0, 0x1.0b4611a6p-34,
                                  0x1.3198a2ep-69, 0x1.b839a252049c1p-104};
  const math::Whole n = math::RoundProduct(a, 2 / std::numbers::pi);
  Value rest = a;
  for (const double part : kHalfPi) rest = rest - n.value * part;
  return {n.bits, rest};
}

// Multiplies each half of `a` by 2/π, one long digit at a time. The products
// are exact, and so is taking full turns from them.
Angle ReduceHuge(Value a) {
  Emitter& e = a.emitter();
  const Value digits = e.Table(Scalar::kF64, kTwoOverPi);
  const Value zero = e.Constant(Scalar::kF64, 0, a.lanes());
  const auto [high, low] = Halves(a);
  const Values last = e.For(
      e.Int(0), e.Int(kTwoOverPi.size()), {Bits(zero), zero, zero, high, low},
      [&](Value i, const Values& carried) -> Values {
        Value quadrant = carried[0];
        Pair fraction = {carried[1], carried[2]};
        const Values scaled = {carried[3] * 0x1p-26, carried[4] * 0x1p-26};
        const Value digit =
            Load(Advance(digits, Scalar::kF64, i), Scalar::kF64);
        for (const Value half : scaled) {
          const Value term = half * digit;
          const Pair sum = Sum(fraction.high, term - 4 * RoundEven(term / 4));
          const math::Whole n = math::RoundProduct(sum.high, 1);
          quadrant = quadrant + n.bits;
          fraction = Sum(sum.high - n.value, fraction.low + sum.low);
        }
        return {quadrant, fraction.high, fraction.low, scaled[0], scaled[1]};
      });
  return {last[0], last[1] * (std::numbers::pi / 2)};
}

// Reduces |x|. The rest of an infinity is NaN.
Angle Reduce(Value x) {
  const Value a = Abs(x);
  const Angle modest = ReduceModest(a);
  const Value is_huge = a > kLargestModestAngle;
  const Values angle = a.emitter().If(
      Any(is_huge),
      [&]() -> Values {
        const Angle huge = ReduceHuge(a);
        return {Select(is_huge, huge.quadrant, modest.quadrant),
                Select(is_huge, huge.rest, modest.rest)};
      },
      [&]() -> Values { return {modest.quadrant, modest.rest}; });
  return {angle[0], angle[1]};
}

// The sine of an angle, `quadrants` further on.
Value Sine(const Angle& angle, int quadrants) {
  const Value r = angle.rest;
  const Value z = -(r * r);
  const auto tail = [&](int first) {
    return z *
           Series(z, 9, [&](int k) { return InverseFactorial(2 * k + first); });
  };
  const Value quadrant = angle.quadrant + quadrants;
  return FlipSign(Select((quadrant << 63) < 0, 1 + tail(2), r + r * tail(3)),
                  FromBits(quadrant << 62));
}

}  // namespace

Value Exp(Value x) {
  return ExpOfPair({x, x.emitter().Constant(Scalar::kF64, 0)});
}

Value Expm1(Value x) {
  return Select(Abs(x) < 0.35, x * (1 + x * ExpTail(x)), Exp(x) - 1);
}

Value Log(Value x) { return Select(x < 0, kNan, LogOfMagnitude(x).high); }

Value Pow(Value x, Value y) {
  const Pair log = LogOfMagnitude(x);
  const auto [high, low] = Product(y, log.high);
  // The exponent may have been 0·∞ or 0·NaN.
  const Value magnitude = Select(Equal(y, 0) | Equal(Abs(x), 1), 1,
                                 ExpOfPair({high, low + y * log.low}));
  const Value is_whole = Equal(Floor(y), y);
  const Value is_odd = is_whole & NotEqual(2 * Floor(y * 0.5), y);
  return Select(NotEqual(Floor(y), y) & (x < 0) & (x > -kInfinity), kNan,
                FlipSign(magnitude, Select(is_odd, x, 0)));
}

Value Tanh(Value x) {
  const Value e = Expm1(2 * Min(Abs(x), 20));
  return FlipSign(e / (e + 2), x);
}

Value Sigmoid(Value x) {
  const Value e = Exp(-Abs(x));
  return Select(x < 0, e, 1) / (1 + e);
}

Value Softplus(Value x) {
  const auto [sum, error] = Sum(1, Exp(-Abs(x)));
  return Max(x, 0) + (Log(sum) + error / sum);
}

Value Erf(Value x) {
  const Value a = Min(Abs(x), 7);
  return FlipSign(Integrate(a, Product(a, a)).erf, x);
}

Value Gelu(Value x) {
  constexpr double kSaturated = 40;
  const Value a = Min(Abs(x), kSaturated);
  const auto [erf, erfc] =
      Integrate(a * (std::numbers::sqrt2 / 2), Product(a, a * 0.5));
  return Max(x, -kSaturated) * (0.5 * Select(x < 0, erfc, 1 + erf));
}

Value Sin(Value x) { return FlipSign(Sine(Reduce(x), 0), x); }

Value Cos(Value x) { return Sine(Reduce(x), 1); }

Value Tan(Value x) {
  const Angle angle = Reduce(x);
  return FlipSign(Sine(angle, 0) / Sine(angle, 1), x);
}

}  // namespace weldnn::codegen::float64
