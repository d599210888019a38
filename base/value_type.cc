#include "base/value_type.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace weldnn {

Dim ValueType::byte_size() const {
  const int bits = BitWidth(data_type);
  return bits % 8 == 0 ? element_count() * (bits / 8)
                       : CeilDiv(element_count() * bits, 8);
}

std::optional<TensorType> ValueType::At(const Sizes& sizes) const {
  TensorType type = {data_type};
  for (const Dim& extent : shape) {
    const std::optional<int64_t> value = Evaluate(extent, sizes);
    if (!value) return std::nullopt;
    type.shape.push_back(*value);
  }
  return type;
}

std::string ValueType::ToString() const {
  return absl::StrCat(data_type, shape);
}

absl::Status ValueType::CheckLimits() const {
  if (is_fixed()) return weldnn::CheckLimits(fixed());
  TensorType least = {data_type};
  for (const Dim& extent : shape) {
    if (HasNoValue(extent)) {
      return Invalid(*this,
                     " has a dimension whose formula overflows, divides by "
                     "less than 1 or is too long");
    }
    least.shape.push_back(
        std::min(std::max<int64_t>(LowerBound(extent), 1), UpperBound(extent)));
  }
  return weldnn::At(absl::StrCat(*this, " at its smallest"),
                    weldnn::CheckLimits(least));
}

}  // namespace weldnn
