// Made-up numbers that are the same on every run and every machine.

#ifndef WELDNN_TOOLS_CLI_LOADING_SEEDED_H_
#define WELDNN_TOOLS_CLI_LOADING_SEEDED_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

class Seeded {
 public:
  // Uniform in [-1, 1), from the top bits of Knuth's MMIX generator.
  double Next() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(state_ >> 40) * 0x1p-23 - 1;
  }

  // Integers are 0 or 1, which are valid as indices, masks and truth values.
  absl::StatusOr<Tensor> NextTensor(const TensorType& type) {
    WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Zeros(type));
    const bool is_float = IsFloat(type.data_type);
    const int64_t count = type.element_count();
    for (int64_t i = 0; i < count; ++i) {
      tensor.Set(i, is_float ? Next() : static_cast<double>(Next() > 0));
    }
    return tensor;
  }

 private:
  uint64_t state_ = 1;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_LOADING_SEEDED_H_
