// How routines reach the elements of tensors, which may be empty.

#ifndef WELDNN_FORMATS_ONNX_ROUTINES_ELEMENTS_H_
#define WELDNN_FORMATS_ONNX_ROUTINES_ELEMENTS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/tensor.h"

namespace weldnn::onnx {

// Within the limits, and not initialized.
absl::StatusOr<Tensor> NewTensor(const TensorType& type);
// `x` itself, if it has that type.
absl::StatusOr<Tensor> Converted(const Tensor& x, DataType type);
// In the type that arithmetic on it is done in.
absl::StatusOr<Tensor> Widened(const Tensor& x);
absl::StatusOr<Tensor> ListOf(absl::Span<const int64_t> numbers);

template <typename T>
const T* Elements(const Tensor& x) {
  return reinterpret_cast<const T*>(x.data.data());
}
template <typename T>
T* MutableElements(Tensor& x) {
  return reinterpret_cast<T*>(x.data.mutable_data());
}

// Calls `f` with a zero of the C++ type for a widened tensor's elements.
template <typename F>
auto WithElementType(DataType type, F f) {
  switch (type) {
    case DataType::kInt32:
      return f(int32_t{});
    case DataType::kUint32:
      return f(uint32_t{});
    case DataType::kInt64:
      return f(int64_t{});
    case DataType::kUint64:
      return f(uint64_t{});
    case DataType::kInt8:
      return f(int8_t{});
    case DataType::kUint8:
      return f(uint8_t{});
    case DataType::kInt16:
      return f(int16_t{});
    case DataType::kUint16:
      return f(uint16_t{});
    case DataType::kFloat64:
      return f(double{});
    default:
      return f(float{});
  }
}

// A shape as the counts of elements ahead of an axis, along it and behind it.
struct Around {
  Around(const Shape& shape, int64_t axis)
      : outer(ElementCount({shape.begin(), shape.begin() + axis})),
        size(shape[axis]),
        inner(ElementCount({shape.begin() + axis + 1, shape.end()})) {}

  int64_t outer;
  int64_t size;
  int64_t inner;
};

// The slices of `x` at `indices` along an axis, which are in range.
absl::StatusOr<Tensor> Take(const Tensor& x, int64_t axis,
                            absl::Span<const int64_t> indices);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_ROUTINES_ELEMENTS_H_
