// A graph's inputs and outputs, and the caller's memory that a run binds to
// them.

#ifndef WELDNN_PORT_H_
#define WELDNN_PORT_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "weldnn/data_type.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

// An input or output of a graph.
struct Port {
  std::string name;
  TensorType type;
};

namespace internal {

template <typename T>
constexpr std::optional<DataType> DataTypeOf() {
  if constexpr (std::same_as<T, float>) {
    return DataType::kFloat32;
  } else if constexpr (std::same_as<T, double>) {
    return DataType::kFloat64;
  } else if constexpr (std::same_as<T, int16_t>) {
    return DataType::kInt16;
  } else if constexpr (std::same_as<T, uint16_t>) {
    return DataType::kFloat16;
  } else if constexpr (std::integral<T> && sizeof(T) == 1) {
    return std::is_signed_v<T> ? DataType::kInt8 : DataType::kUint8;
  } else if constexpr (std::integral<T> && sizeof(T) == 4) {
    return std::is_signed_v<T> ? DataType::kInt32 : DataType::kUint32;
  } else if constexpr (std::integral<T> && sizeof(T) == 8) {
    return std::is_signed_v<T> ? DataType::kInt64 : DataType::kUint64;
  } else {
    static_assert(std::same_as<T, std::byte>, "there is no such data type");
    return std::nullopt;
  }
}

}  // namespace internal

// The elements of the port called `name`: dense, row-major, and aligned to
// their size. Owns neither the name nor the elements.
template <typename Void>
struct NamedBuffer {
  // From a vector, array or span, whose element type must be the port's.
  // uint16_t also stands for float16 and bfloat16, and std::byte for any type.
  template <typename Elements>
  NamedBuffer(std::string_view name, Elements&& elements)
      : NamedBuffer(
            name, std::data(elements),
            std::size(elements) * sizeof(*std::data(elements)),
            internal::DataTypeOf<
                std::remove_cvref_t<decltype(*std::data(elements))>>()) {}

  NamedBuffer(std::string_view name, Void* data, int64_t bytes,
              std::optional<DataType> data_type = std::nullopt)
      : name(name), data(data), bytes(bytes), data_type(data_type) {}

  std::string_view name;
  Void* data;
  int64_t bytes;
  std::optional<DataType> data_type;  // Checked when present.
};

using InputBuffer = NamedBuffer<const void>;
using OutputBuffer = NamedBuffer<void>;

}  // namespace weldnn

#endif  // WELDNN_PORT_H_
