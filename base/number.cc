#include "base/number.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace weldnn {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <typename T>
T Load(const void* data, int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(data) + index * sizeof(T),
              sizeof(T));
  return value;
}

template <typename T>
void Store(void* data, int64_t index, T value) {
  std::memcpy(static_cast<char*>(data) + index * sizeof(T), &value, sizeof(T));
}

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

Number Lowest(DataType type) {
  if (IsFloat(type)) return -kInfinity;
  if (IsSigned(type)) return INT64_MIN >> (64 - BitWidth(type));
  return 0U;
}

Number Highest(DataType type) {
  if (IsFloat(type)) return kInfinity;
  if (IsSigned(type)) return INT64_MAX >> (64 - BitWidth(type));
  return UINT64_MAX >> (64 - BitWidth(type));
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

Number ReadElement(DataType type, const void* data, int64_t index) {
  const auto nibble = [&] {
    return (Load<uint8_t>(data, index / 2) >> (index % 2 * 4)) & 15;
  };
  switch (type) {
    case DataType::kFloat32:
      return Load<float>(data, index);
    case DataType::kFloat16:
      return FromFloat16(Load<uint16_t>(data, index));
    case DataType::kInt32:
      return Load<int32_t>(data, index);
    case DataType::kUint32:
      return Load<uint32_t>(data, index);
    case DataType::kInt64:
      return Load<int64_t>(data, index);
    case DataType::kUint64:
      return Load<uint64_t>(data, index);
    case DataType::kInt8:
      return Load<int8_t>(data, index);
    case DataType::kUint8:
      return Load<uint8_t>(data, index);
    case DataType::kInt4:
      return (nibble() ^ 8) - 8;
    case DataType::kUint4:
      return static_cast<unsigned>(nibble());
  }
  return {};
}

void WriteElement(DataType type, void* data, int64_t index, Number value) {
  if (type == DataType::kFloat32) return Store(data, index, value.As<float>());
  if (type == DataType::kFloat16)
    return Store(data, index, ToFloat16(value.As<double>()));
  const auto bits = value.CastTo(type).As<uint64_t>();
  switch (BitWidth(type)) {
    case 64:
      return Store(data, index, bits);
    case 32:
      return Store<uint32_t>(data, index, bits);
    case 8:
      return Store<uint8_t>(data, index, bits);
    default:
      const int shift = index % 2 == 0 ? 0 : 4;
      const int other = Load<uint8_t>(data, index / 2) & (0xf0 >> shift);
      Store<uint8_t>(data, index / 2, other | (bits & 15) << shift);
  }
}

}  // namespace weldnn
