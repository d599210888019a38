// Shapes, and the type of a whole tensor.

#ifndef WELDNN_TENSOR_TYPE_H_
#define WELDNN_TENSOR_TYPE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "weldnn/data_type.h"

namespace weldnn {

// Extents from the outermost axis in. A scalar has none.
using Shape = std::vector<int64_t>;

inline constexpr int kMaxRank = 8;
inline constexpr int64_t kMaxDimension = INT32_MAX;
inline constexpr int64_t kMaxTensorBytes = int64_t{1} << 36;

int64_t ElementCount(const Shape& shape);
// Such as "[1,3,224,224]".
std::string ToString(const Shape& shape);

struct TensorType {
  DataType data_type = DataType::kFloat32;
  Shape shape;

  int rank() const { return static_cast<int>(shape.size()); }
  int64_t element_count() const { return ElementCount(shape); }
  int64_t byte_size() const;

  friend bool operator==(const TensorType&, const TensorType&) = default;
};

// Such as "float32[1,3,224,224]".
std::string ToString(const TensorType& type);

// Checks the limits above. Sizes of a type that passes cannot overflow.
absl::Status CheckLimits(const TensorType& type);

}  // namespace weldnn

#endif  // WELDNN_TENSOR_TYPE_H_
