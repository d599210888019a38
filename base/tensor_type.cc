#include "weldnn/tensor_type.h"

#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "base/status.h"

namespace weldnn {

int64_t ElementCount(const Shape& shape) {
  int64_t count = 1;
  for (int64_t extent : shape) count *= extent;
  return count;
}

std::string ToString(const Shape& shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ","), "]");
}

int64_t TensorType::byte_size() const {
  return CeilDiv(element_count() * BitWidth(data_type), 8);
}

std::string ToString(const TensorType& type) {
  return absl::StrCat(type.data_type, ToString(type.shape));
}

absl::Status CheckLimits(const TensorType& type) {
  if (type.rank() > kMaxRank) {
    return Invalid(ToString(type), " has rank ", type.rank(),
                   ", but the limit is ", kMaxRank);
  }
  Checked bits = BitWidth(type.data_type);
  for (int64_t extent : type.shape) {
    if (extent < 1 || extent > kMaxDimension) {
      return Invalid(ToString(type), " has a dimension of ", extent,
                     ", but each must be from 1 to ", kMaxDimension);
    }
    bits = bits * extent;
  }
  if (bits.value().value_or(INT64_MAX) > kMaxTensorBytes * 8) {
    return Invalid(ToString(type), " is larger than the limit of ",
                   kMaxTensorBytes >> 30, " GiB for a tensor");
  }
  return absl::OkStatus();
}

}  // namespace weldnn
