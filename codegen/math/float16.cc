// float16 and bfloat16 conversions, in bit arithmetic where the target has no
// instruction. No result depends on a subnormal float32, so flushing those
// changes nothing.

#include <cstdint>

#include "codegen/math/building_blocks.h"
#include "codegen/math/math.h"

namespace weldnn::codegen {
namespace {

// The layout of a float16.
constexpr int32_t kHalfSignBit = 0x8000;
constexpr int32_t kHalfSmallestNormal = 0x0400;
constexpr int32_t kHalfInfinity = 0x7c00;
constexpr int32_t kHalfNan = 0x7e00;

// How a float32's bits differ: 13 more of fraction, and a larger exponent bias.
constexpr int kExtraBits = 13;
constexpr int32_t kExtraBias = (math::kExponentBias - 15)
                               << math::kFractionBits;

}  // namespace

Value FromFloat16(Value bits) {
  if (bits.emitter().target().converts_float16) return ConvertFloat16(bits);
  const Value wide = Convert(bits, Scalar::kI32);
  const Value magnitude = wide & (kHalfSignBit - 1);
  const Value normal = (magnitude << kExtraBits) + kExtraBias;
  // The highest exponent must stay the highest.
  const Value large = math::FromBits(
      Select(magnitude < kHalfInfinity, normal, normal + kExtraBias));
  const Value subnormal = Convert(magnitude, Scalar::kF32) * 0x1p-24;
  return math::FlipSign(
      Select(magnitude < kHalfSmallestNormal, subnormal, large), wide << 16);
}

Value ToFloat16(Value x) {
  if (x.emitter().target().converts_float16) return ConvertFloat16(x);
  const Value a = Abs(x);
  // Adding just under a half, and one more to an odd number, rounds ties to
  // even. A carry moves on into the exponent, as it should.
  const Value is_odd = (math::Bits(a) >> kExtraBits) & 1;
  constexpr int32_t kUnderHalf = (1 << (kExtraBits - 1)) - 1;
  const Value normal =
      (math::Bits(a) + (kUnderHalf - kExtraBias) + is_odd) >> kExtraBits;
  // A subnormal's bits count steps of 2^-24.
  const Value subnormal = math::RoundProduct(a, 0x1p24).bits;
  const Value number =
      Select(a < 0x1p-14, subnormal, Min(normal, kHalfInfinity));
  const Value sign = (math::Bits(x) >> 16) & kHalfSignBit;
  return Convert(Select(Equal(x, x), number, kHalfNan) | sign, Scalar::kU16);
}

Value FromBFloat16(Value bits) {
  return math::FromBits(Convert(bits, Scalar::kI32) << 16);
}

Value ToBFloat16(Value x) {
  constexpr int32_t kQuietBit = 0x400000;
  const Value bits = math::Bits(x);
  const Value rounded = bits + 0x7fff + ((bits >> 16) & 1);
  return Convert(Select(Equal(x, x), rounded, bits | kQuietBit) >> 16,
                 Scalar::kU16);
}

Value RoundToOdd(Value x) {
  const Value nearest = Convert(x, Scalar::kF32);
  const Value back = Abs(Convert(nearest, Scalar::kF64));
  const Value bits = math::Bits(nearest);
  return math::FromBits(Select(back > Abs(x), (bits - 1) | 1,
                               Select(back < Abs(x), bits | 1, bits)));
}

}  // namespace weldnn::codegen
