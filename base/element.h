// The elements of each data type: their range, and their form in memory.

#ifndef WELDNN_BASE_ELEMENT_H_
#define WELDNN_BASE_ELEMENT_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "weldnn/data_type.h"
#include "weldnn/number.h"

namespace weldnn {

// In the order of their numbers.
inline constexpr auto kAllDataTypes = [] {
  std::array<DataType, static_cast<size_t>(DataType::kUint16) + 1> types;
  for (size_t i = 0; i < types.size(); ++i) types[i] = static_cast<DataType>(i);
  return types;
}();

// Whether it is a floating-point type that is stored, but not computed in.
constexpr bool IsHalf(DataType type) {
  return type == DataType::kFloat16 || type == DataType::kBFloat16;
}

// The type that arithmetic on `type` is done in.
constexpr DataType ArithmeticType(DataType type) {
  return IsHalf(type) ? DataType::kFloat32 : type;
}

// That of a sum of products of `factors`.
constexpr DataType SumType(DataType factors) {
  const bool is_short = factors == DataType::kInt16 ||
                        factors == DataType::kInt8 ||
                        factors == DataType::kUint8;
  return is_short ? DataType::kInt32 : factors;
}

// As its bits. Rounds to nearest, ties to even.
uint16_t ToBFloat16(double value);
float FromBFloat16(uint16_t bits);

// The ends of a type's range; the infinities for floating-point types.
Number Lowest(DataType type);
Number Highest(DataType type);

// `data` needs no alignment. Writing casts `value` to `type` first.
Number ReadElement(DataType type, const void* data, int64_t index);
void WriteElement(DataType type, void* data, int64_t index, Number value);

}  // namespace weldnn

#endif  // WELDNN_BASE_ELEMENT_H_
