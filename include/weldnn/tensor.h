// A tensor in host memory.

#ifndef WELDNN_TENSOR_H_
#define WELDNN_TENSOR_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "weldnn/buffer.h"
#include "weldnn/number.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

// Row-major, and dense but for the caches of SessionOptions::grows_caches.
// Copies share their elements, as those of a Buffer do.
struct Tensor {
  TensorType type;
  Buffer data;

  static absl::StatusOr<Tensor> Zeros(const TensorType& type);

  Number Get(int64_t index) const;
  // Casts `value` to the data type.
  void Set(int64_t index, Number value);
};

}  // namespace weldnn

#endif  // WELDNN_TENSOR_H_
