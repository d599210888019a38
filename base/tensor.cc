#include "weldnn/tensor.h"

#include <cstring>

#include "base/element.h"
#include "base/room.h"
#include "base/status.h"

namespace weldnn {
namespace {

int64_t PlaceOf(const Tensor& tensor, int64_t index) {
  const std::shared_ptr<Room> room = Room::Of(Contents::Of(tensor));
  if (!room) return index;
  const Shape& shape = tensor.type.shape;
  const int64_t matrix = index / (RowsOf(shape) * shape.back());
  return index + matrix * (room->capacity() - RowsOf(shape)) * shape.back();
}

}  // namespace

absl::StatusOr<Tensor> Tensor::Zeros(const TensorType& type) {
  WELDNN_ASSIGN_OR_RETURN(Buffer data, Buffer::Allocate(type.byte_size()));
  std::memset(data.mutable_data(), 0, data.size());
  return Tensor{type, data};
}

Number Tensor::Get(int64_t index) const {
  return ReadElement(type.data_type, data.data(), PlaceOf(*this, index));
}

void Tensor::Set(int64_t index, Number value) {
  WriteElement(type.data_type, data.mutable_data(), PlaceOf(*this, index),
               value);
}

}  // namespace weldnn
