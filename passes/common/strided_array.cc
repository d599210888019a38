#include "passes/common/strided_array.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "base/status.h"
#include "base/strides.h"

namespace weldnn::passes {
namespace {

void SetDenseStrides(StridedArray& array, const std::vector<int>& order) {
  array.strides.resize(order.size());
  int64_t stride = array.element_bytes;
  for (size_t i = order.size(); i-- > 0;)
    array.strides[order[i]] =
        std::exchange(stride, stride * array.shape[order[i]]);
}

StridedArray RowMajor(Buffer buffer, const Shape& shape,
                      int64_t element_bytes) {
  StridedArray array{buffer, buffer.mutable_data(), shape,
                     RowMajorStrides(shape), element_bytes};
  for (int64_t& stride : array.strides) stride *= element_bytes;
  return array;
}

// Whether a new shape can be had by strides alone, which it then writes.
bool Restride(const StridedArray& from, StridedArray& to) {
  int axis = static_cast<int>(from.shape.size());
  int64_t left =
      1;  // Of the run of evenly spaced elements that is being shared out.
  int64_t stride = 0;
  for (size_t i = to.shape.size(); i-- > 0;) {
    while (left % to.shape[i] != 0) {
      if (from.shape[--axis] == 1) continue;
      if (left == 1) stride = from.strides[axis];
      if (from.strides[axis] != stride * left) return false;
      left *= from.shape[axis];
    }
    to.strides[i] = stride;
    stride *= to.shape[i];
    left /= to.shape[i];
  }
  return true;
}

template <typename T>
void CopyAs(const StridedArray& from, const StridedArray& to) {
  ForEachElement<2>({&to, &from}, [](const std::array<std::byte*, 2>& at) {
    Write(at[0], Read<T>(at[1]));
  });
}

bool IsRowMajor(const StridedArray& array) {
  StridedArray flat{.shape = {ElementCount(array.shape)}, .strides = {0}};
  return Restride(array, flat) && flat.strides[0] == array.element_bytes;
}

}  // namespace

StridedArray StridedArray::Of(Buffer buffer, const TensorType& type) {
  return RowMajor(std::move(buffer), type.shape, BitWidth(type.data_type) / 8);
}

absl::StatusOr<StridedArray> StridedArray::Allocate(const TensorType& type,
                                                    const StridedArray* like) {
  WELDNN_ASSIGN_OR_RETURN(const Buffer buffer,
                          Buffer::Allocate(type.byte_size()));
  StridedArray array = Of(buffer, type);
  if (like != nullptr) SetDenseStrides(array, like->MemoryOrder());
  return array;
}

StridedArray StridedArray::Viewed(const prim::View& view,
                                  const Shape& to) const {
  StridedArray result{owner, data, to, {}, element_bytes};
  for (size_t axis = 0; axis < shape.size(); ++axis)
    result.data += view.origin[axis].number() * strides[axis];
  for (const auto [source, step] : view.axes)
    result.strides.push_back(
        source == prim::View::kBroadcast ? 0 : strides[source] * step);
  return result;
}

absl::StatusOr<StridedArray> StridedArray::Reshaped(const Shape& to) const {
  StridedArray result{owner, data, to, std::vector<int64_t>(to.size()),
                      element_bytes};
  if (Restride(*this, result)) return result;
  WELDNN_ASSIGN_OR_RETURN(const StridedArray dense, Dense());
  return dense.Reshaped(to);
}

absl::StatusOr<StridedArray> StridedArray::Dense() const {
  if (IsRowMajor(*this)) return *this;
  WELDNN_ASSIGN_OR_RETURN(
      const Buffer buffer,
      Buffer::Allocate(ElementCount(shape) * element_bytes));
  StridedArray dense = RowMajor(buffer, shape, element_bytes);
  Copy(*this, dense);
  return dense;
}

std::vector<int> StridedArray::MemoryOrder() const {
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](int axis) { return std::abs(strides[axis]); });
  return order;
}

void Copy(const StridedArray& from, const StridedArray& to) {
  if (IsRowMajor(from) && IsRowMajor(to)) {
    std::memcpy(to.data, from.data, ElementCount(to.shape) * to.element_bytes);
    return;
  }
  switch (to.element_bytes) {
    case 1:
      return CopyAs<uint8_t>(from, to);
    case 2:
      return CopyAs<uint16_t>(from, to);
    case 4:
      return CopyAs<uint32_t>(from, to);
    default:
      return CopyAs<uint64_t>(from, to);
  }
}

}  // namespace weldnn::passes
