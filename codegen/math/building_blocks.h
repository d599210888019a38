// What the elementary functions are made of: polynomials, bits and rounding.
//
// Every polynomial in this folder is a minimax fit, by Lawson's iteration on
// 1,500 Chebyshev nodes. Its float32 coefficients were rounded one at a time,
// lowest first, and the others refitted after each. Coefficients such as 1 and
// -0.5 were held fixed. The comment at each gives the interval and the fit's
// largest error, relative to the result of the function that it is part of.

#ifndef WELDNN_CODEGEN_MATH_BUILDING_BLOCKS_H_
#define WELDNN_CODEGEN_MATH_BUILDING_BLOCKS_H_

#include <array>
#include <cstdint>
#include <limits>

#include "absl/types/span.h"
#include "codegen/backend/emitter.h"

namespace weldnn::codegen::math {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// The layout of a float32.
inline constexpr int kFractionBits = 23;
inline constexpr int kExponentBias = 127;
inline constexpr uint32_t kSignBit = 0x80000000;

// ln 4 to 16 bits, so that its product with any exponent is exact.
inline constexpr double kShortLn4 = 0x1.62e4p0;

// Signed, because more targets compare and convert signed lanes.
inline Value Bits(Value x) { return BitCast(x, Scalar::kI32); }
inline Value FromBits(Value bits) { return BitCast(bits, Scalar::kF32); }

// `x`, negated where the top bit of the integer `sign` is set.
inline Value FlipSign(Value x, Value sign) {
  return FromBits(Bits(x) ^ (sign & kSignBit));
}

// Passes NaN on.
inline Value Clamp(Value x, double low, double high) {
  return Min(Max(x, low), high);
}

// By Horner's rule. There are at least two coefficients, the constant first.
inline Value Polynomial(Value x, absl::Span<const double> coefficients) {
  Term sum = coefficients.back();
  coefficients.remove_suffix(1);
  for (; !coefficients.empty(); coefficients.remove_suffix(1)) {
    sum = Fma(x, sum, coefficients.back());
  }
  return sum.value;
}

// A float32 or float64 rounded to a whole number n.
struct Whole {
  Value value;
  // An integer of the same width, whose low bits are those of n + offset.
  Value bits;

  // The float with the exponent field n + offset and no fraction: 2^n if the
  // offset is the type's exponent bias, but 0 where that would be subnormal.
  // The field must not leave its range.
  Value PowerOfTwo() const {
    const bool single = value.scalar() == Scalar::kF32;
    return BitCast(bits << (single ? kFractionBits : 52), value.scalar());
  }
};

// Rounds x·factor, of magnitude below 2^22 (2^51 in float64), by adding a
// number so large that the fraction falls off. That is cheaper than the
// rounding instructions, which not every target has, and gives the integer too.
inline Whole RoundProduct(Value x, double factor, int offset = 0) {
  const bool single = x.scalar() == Scalar::kF32;
  const double shifter = (single ? 0x1.8p23 : 0x1.8p52) + offset;
  const Value sum = Fma(x, factor, shifter);
  return {sum - shifter, BitCast(sum, single ? Scalar::kI32 : Scalar::kI64)};
}

// An angle as quadrant·π/2 + rest, with |rest| ≤ 0.8, a little over π/4. Only
// the two low bits of the integer `quadrant` have a meaning.
struct Angle {
  Value quadrant;
  Value rest;
};

// In base 2^26.
inline constexpr std::array<int64_t, 45> kTwoOverPi = {
    0x28be60d, 0x2e4e441, 0x14a7f09, 0x357d1f5, 0x0d37703, 0x1b62959, 0x24f10e4,
    0x041fe51, 0x18eaf7a, 0x3bc561b, 0x1c91b8e, 0x2424dd2, 0x3801924, 0x2eea09d,
    0x064873f, 0x21deb1c, 0x2c4a69c, 0x3ee8823, 0x17d4bae, 0x34484e9, 0x271c09a,
    0x345f7e4, 0x04e6475, 0x2398353, 0x0e7d272, 0x045f8bb, 0x37e4a0e, 0x31ff897,
    0x3ff7816, 0x180fef2, 0x3c462d6, 0x20a6d1f, 0x1b4d9fb, 0x0f27cb0, 0x26dd3d1,
    0x23f669e, 0x17fa8b5, 0x3527bac, 0x1faf97c, 0x17b3d07, 0x0e7de29, 0x1292ea6,
    0x2fed7ec, 0x11f8d5d, 0x021580c};

}  // namespace weldnn::codegen::math

#endif  // WELDNN_CODEGEN_MATH_BUILDING_BLOCKS_H_
