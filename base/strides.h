// How a dense tensor lies in memory.

#ifndef WELDNN_BASE_STRIDES_H_
#define WELDNN_BASE_STRIDES_H_

#include <cstdint>
#include <vector>

#include "weldnn/tensor_type.h"

namespace weldnn {

// In elements, for the row-major order that all users' tensors have.
std::vector<int64_t> RowMajorStrides(const Shape& shape);

}  // namespace weldnn

#endif  // WELDNN_BASE_STRIDES_H_
