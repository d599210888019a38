#include "weldnn/tensor.h"

#include <cstring>

#include "base/element.h"
#include "base/status.h"

namespace weldnn {

absl::StatusOr<Tensor> Tensor::Zeros(const TensorType& type) {
  WELDNN_ASSIGN_OR_RETURN(Buffer data, Buffer::Allocate(type.byte_size()));
  std::memset(data.mutable_data(), 0, data.size());
  return Tensor{type, data};
}

Number Tensor::Get(int64_t index) const {
  return ReadElement(type.data_type, data.data(), index);
}

void Tensor::Set(int64_t index, Number value) {
  WriteElement(type.data_type, data.mutable_data(), index, value);
}

}  // namespace weldnn
