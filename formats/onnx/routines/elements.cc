#include "formats/onnx/routines/elements.h"

#include <algorithm>

#include "base/element.h"
#include "formats/onnx/binding.h"

namespace weldnn::onnx {

absl::StatusOr<Tensor> NewTensor(const TensorType& type) {
  WELDNN_RETURN_IF_ERROR(CheckLimitsAllowingEmpty(type));
  if (type.element_count() == 0) return Tensor{type};
  WELDNN_ASSIGN_OR_RETURN(Buffer data, Buffer::Allocate(type.byte_size()));
  return Tensor{type, std::move(data)};
}

absl::StatusOr<Tensor> Converted(const Tensor& x, DataType type) {
  if (x.type.data_type == type) return x;
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewTensor({type, x.type.shape}));
  for (int64_t i = x.type.element_count() - 1; i >= 0; --i) y.Set(i, x.Get(i));
  return y;
}

absl::StatusOr<Tensor> Widened(const Tensor& x) {
  return Converted(x, ArithmeticType(x.type.data_type));
}

absl::StatusOr<Tensor> ListOf(absl::Span<const int64_t> numbers) {
  WELDNN_ASSIGN_OR_RETURN(Tensor list,
                          NewTensor({DataType::kInt64, {std::ssize(numbers)}}));
  std::ranges::copy(numbers, MutableElements<int64_t>(list));
  return list;
}

absl::StatusOr<Tensor> Take(const Tensor& x, int64_t axis,
                            absl::Span<const int64_t> indices) {
  TensorType type = x.type;
  type.shape[axis] = std::ssize(indices);
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewTensor(type));
  if (type.element_count() == 0) return y;
  const auto [outer, size, inner] = Around(x.type.shape, axis);
  const int64_t bytes = inner * BitWidth(type.data_type) / 8;
  std::byte* to = y.data.mutable_data();
  for (int64_t i = 0; i < outer; ++i) {
    for (const int64_t index : indices)
      to = std::copy_n(x.data.data() + (i * size + index) * bytes, bytes, to);
  }
  return y;
}

}  // namespace weldnn::onnx
