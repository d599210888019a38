#include "weldnn/number.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "base/element.h"

namespace weldnn {
namespace {

template <typename T>
Number Saturate(T value, DataType type) {
  const Number low = Lowest(type);
  const Number high = Highest(type);
  if constexpr (std::is_floating_point_v<T>) {
    value = std::isnan(value) ? 0 : std::nearbyint(value);
    if (value <= low.As<double>()) return low;
    if (value >= high.As<double>()) return high;
  } else {
    if (std::cmp_less(value, low.As<int64_t>())) return low;
    if (std::cmp_greater(value, high.As<uint64_t>())) return high;
  }
  if (IsSigned(type)) return static_cast<int64_t>(value);
  return static_cast<uint64_t>(value);
}

}  // namespace

Number Number::CastTo(DataType type) const {
  if (type == DataType::kFloat32) return As<float>();
  if (type == DataType::kFloat16) return FromFloat16(ToFloat16(As<double>()));
  if (type == DataType::kBFloat16)
    return FromBFloat16(ToBFloat16(As<double>()));
  if (type == DataType::kFloat64) return As<double>();
  return std::visit([&](auto value) { return Saturate(value, type); }, value_);
}

std::string Number::ToString() const {
  std::array<char, 32> text;
  char* end = std::visit(
      [&](auto value) {
        return std::to_chars(text.begin(), text.end(), value).ptr;
      },
      value_);
  return {text.data(), end};
}

uint16_t ToFloat16(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::abs(value);
  if (std::isnan(value)) return sign | 0x7e00;
  if (magnitude >= 65520) return sign | 0x7c00;
  // A significand that rounds up to 2048 carries into the exponent by itself.
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  const int significand =
      static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | (((exponent + 14) << 10) + significand);
}

float FromFloat16(uint16_t bits) {
  const uint32_t rest = bits & 0x7fff;
  float magnitude = 0;
  if (rest < 0x400) {
    magnitude = static_cast<float>(rest) * 0x1p-24F;
  } else {
    const uint32_t bias = rest >= 0x7c00 ? 255 - 31 : 127 - 15;
    magnitude = std::bit_cast<float>((rest << 13) + (bias << 23));
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace weldnn
