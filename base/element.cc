#include "base/element.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>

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

}  // namespace

uint16_t ToBFloat16(double value) {
  if (std::isnan(value)) return std::signbit(value) ? 0xffc0 : 0x7fc0;
  // Weights come as float32, and many.
  if (const auto narrow = static_cast<float>(value); narrow == value) {
    const auto bits = std::bit_cast<uint32_t>(narrow);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
  // Once it has 8 bits, float32 holds it exactly or overflows as it should.
  const int last_bit = std::clamp(std::ilogb(value), -126, 128) - 7;
  const double rounded =
      std::ldexp(std::nearbyint(std::ldexp(value, -last_bit)), last_bit);
  return std::bit_cast<uint32_t>(static_cast<float>(rounded)) >> 16;
}

float FromBFloat16(uint16_t bits) {
  return std::bit_cast<float>(uint32_t{bits} << 16);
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
    case DataType::kFloat64:
      return Load<double>(data, index);
    case DataType::kBFloat16:
      return FromBFloat16(Load<uint16_t>(data, index));
    case DataType::kInt16:
      return Load<int16_t>(data, index);
    case DataType::kUint16:
      return Load<uint16_t>(data, index);
  }
  return {};
}

void WriteElement(DataType type, void* data, int64_t index, Number value) {
  if (type == DataType::kFloat32) return Store(data, index, value.As<float>());
  if (type == DataType::kFloat16)
    return Store(data, index, ToFloat16(value.As<double>()));
  if (type == DataType::kBFloat16)
    return Store(data, index, ToBFloat16(value.As<double>()));
  if (type == DataType::kFloat64) return Store(data, index, value.As<double>());
  const auto bits = value.CastTo(type).As<uint64_t>();
  switch (BitWidth(type)) {
    case 64:
      return Store(data, index, bits);
    case 32:
      return Store<uint32_t>(data, index, bits);
    case 16:
      return Store<uint16_t>(data, index, bits);
    case 8:
      return Store<uint8_t>(data, index, bits);
    default:
      const int shift = index % 2 == 0 ? 0 : 4;
      const int other = Load<uint8_t>(data, index / 2) & (0xf0 >> shift);
      Store<uint8_t>(data, index / 2, other | (bits & 15) << shift);
  }
}

}  // namespace weldnn
