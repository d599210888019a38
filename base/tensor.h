// A tensor in host memory.

#ifndef WELDNN_BASE_TENSOR_H_
#define WELDNN_BASE_TENSOR_H_

#include <cstdint>
#include <cstring>

#include "base/buffer.h"
#include "base/number.h"
#include "base/status.h"
#include "base/tensor_type.h"

namespace weldnn {

// Dense and row-major. Copies share their elements, as those of a Buffer do.
struct Tensor {
  TensorType type;
  Buffer data;

  static absl::StatusOr<Tensor> Zeros(const TensorType& type) {
    WELDNN_ASSIGN_OR_RETURN(Buffer data, Buffer::Allocate(type.byte_size()));
    std::memset(data.mutable_data(), 0, data.size());
    return Tensor{type, data};
  }

  Number Get(int64_t index) const {
    return ReadElement(type.data_type, data.data(), index);
  }
  void Set(int64_t index, Number value) {
    WriteElement(type.data_type, data.mutable_data(), index, value);
  }
};

}  // namespace weldnn

#endif  // WELDNN_BASE_TENSOR_H_
