// The element types of tensors.

#ifndef WELDNN_DATA_TYPE_H_
#define WELDNN_DATA_TYPE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace weldnn {

// Two 4-bit elements share a byte, the first in its low half.
enum class DataType : uint8_t {
  kFloat32,
  kFloat16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kInt8,
  kUint8,
  kInt4,
  kUint4,
  // ONNX has these, and WebNN does not.
  kFloat64,
  kBFloat16,
  kInt16,
  kUint16,
};

// WebNN's.
inline constexpr std::array kDataTypes = {
    DataType::kFloat32, DataType::kFloat16, DataType::kInt32, DataType::kUint32,
    DataType::kInt64,   DataType::kUint64,  DataType::kInt8,  DataType::kUint8,
    DataType::kInt4,    DataType::kUint4};

// In WebNN's manner, such as "float32".
std::string_view Name(DataType type);
std::optional<DataType> ParseDataType(std::string_view name);

int BitWidth(DataType type);
bool IsFloat(DataType type);
// True for the floating-point types too.
bool IsSigned(DataType type);

template <typename Sink>
void AbslStringify(Sink& sink, DataType type) {
  sink.Append(Name(type));
}

}  // namespace weldnn

#endif  // WELDNN_DATA_TYPE_H_
