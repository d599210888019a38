// The logarithm, and the power that is made from it.

#include <bit>
#include <cstdint>
#include <numbers>

#include "codegen/math/building_blocks.h"
#include "codegen/math/math.h"

namespace weldnn::codegen {
namespace {

// |x| = 2^exponent·(1 + fraction), with 1 + fraction in [√½, √2). The fraction
// is always finite; for 0, ∞ and NaN the exponent is their logarithm.
struct Split {
  Value exponent;
  Value fraction;
};

Split SplitMagnitude(Value x) {
  constexpr auto kRootHalf =
      std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2);
  constexpr int32_t kUnit = 1 << math::kFractionBits;
  const Value a = Abs(x);
  // A subnormal's bits count steps of 2^-149, and converting them to a float
  // normalizes it without any slow arithmetic on subnormals.
  const Value normalized =
      math::Bits(Convert(math::Bits(a), Scalar::kF32)) - 149 * kUnit;
  const Value bits =
      Select(math::Bits(a) < kUnit, normalized, math::Bits(a)) - kRootHalf;
  const Value exponent = Convert(bits >> math::kFractionBits, Scalar::kF32);
  return {Select(Equal(a, 0), -math::kInfinity,
                 Select(a < math::kInfinity, exponent, a)),
          math::FromBits((bits & (kUnit - 1)) + kRootHalf) - 1};
}

// log2 |x| of a float32, as a float64.
Value WideLog2(Value x) {
  const Split split = SplitMagnitude(x);
  const Value f = Convert(split.fraction, Scalar::kF64);
  const Value s = f / (f + 2);
  // log2((1 + s) / (1 - s)) / s for |s| ≤ 0.1716, error 4.2e-12.
  const Value ratio =
      math::Polynomial(s * s, {2.88539008179, 0.9617966733528, 0.5770835835012,
                               0.4116727907156, 0.3407289417392});
  return Fma(s, ratio, Convert(split.exponent, Scalar::kF64));
}

// 2^x of a float64, as a float32.
Value NarrowExp2(Value x) {
  constexpr int kWideExponentBias = 1023;
  x = math::Clamp(x, -200, 200);
  const math::Whole n = math::RoundProduct(x, 1, kWideExponentBias);
  // On [-0.5, 0.5], error 2e-9.
  const Value power = math::Polynomial(
      x - n.value, {1, 0.6931472028552, 0.2402264791361, 0.05550332470924,
                    0.009618437358933, 0.001339887447807, 0.0001535336172251});
  return Convert(power * n.PowerOfTwo(), Scalar::kF32);
}

}  // namespace

Value Log(Value x) {
  const Split split = SplitMagnitude(x);
  const Value f = split.fraction;
  // log(1 + f) on [√½ - 1, √2 - 1], error 4.2e-9.
  const Value tail = math::Polynomial(
      f, {-0.49999988, 0.33333322, -0.25001603, 0.20002206, -0.1660887,
          0.14177437, -0.13239942, 0.12929451, -0.076591246});
  const Value result =
      Fma(split.exponent, std::numbers::ln2, Fma(f * f, tail, f));
  return Select(x < 0, math::kNan, result);
}

// In float64, since an error in the logarithm is magnified up to 150 times. So
// a power that a float32 can hold, such as 3², also comes out exact.
Value Pow(Value x, Value y) {
  const Value power = NarrowExp2(Convert(y, Scalar::kF64) * WideLog2(x));
  // The exponent may have been 0·∞ or 0·NaN.
  const Value magnitude = Select(Equal(y, 0) | Equal(Abs(x), 1), 1, power);

  // From 2^24 on every float is even. NaN counts as a fraction.
  constexpr double kEven = 0x1p24;
  const Value truncated = Convert(Min(kEven, Abs(y)), Scalar::kI32);
  const Value is_fraction =
      NotEqual(Convert(truncated, Scalar::kF32), Min(Abs(y), kEven));
  const Value is_odd = Select(is_fraction, 0, truncated << 31);
  return Select(is_fraction & (x < 0) & (x > -math::kInfinity), math::kNan,
                math::FlipSign(magnitude, math::Bits(x) & is_odd));
}

}  // namespace weldnn::codegen
