#include "api/session/room.h"

#include <cstring>

#include "base/status.h"

namespace weldnn {
namespace {

int64_t CountMatrices(absl::Span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t extent : shape.first(shape.size() - 2)) count *= extent;
  return count;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Room>> Room::Create(const InputView& past,
                                                   const Room* old,
                                                   int64_t rows,
                                                   int64_t capacity) {
  const int64_t matrices = CountMatrices(past.shape);
  const int64_t row_bytes = past.shape.back() * BitWidth(past.data_type) / 8;
  const int64_t pitch = old != nullptr ? old->capacity_ : RowsOf(past.shape);
  WELDNN_ASSIGN_OR_RETURN(Buffer memory,
                          Buffer::Allocate(matrices * capacity * row_bytes));
  for (int64_t i = 0; i < matrices; ++i) {
    std::memcpy(
        memory.mutable_data() + i * capacity * row_bytes,
        static_cast<const std::byte*>(past.data) + i * pitch * row_bytes,
        RowsOf(past.shape) * row_bytes);
  }
  return std::make_shared<Room>(std::move(memory), matrices, row_bytes,
                                capacity, rows);
}

std::vector<int64_t> Room::Strides(absl::Span<const int64_t> shape,
                                   int64_t element_bytes) const {
  if (shape.size() < 3 || CountMatrices(shape) != matrices_ ||
      shape.back() * element_bytes != row_bytes_ || RowsOf(shape) > rows_)
    return {};
  std::vector<int64_t> strides(shape.size(), element_bytes);
  for (size_t axis = shape.size() - 1; axis > 0; --axis)
    strides[axis - 1] =
        strides[axis] * (axis == shape.size() - 2 ? capacity_ : shape[axis]);
  return strides;
}

}  // namespace weldnn
