// The numbers that Range counts.

#ifndef WELDNN_FORMATS_ONNX_NUMBER_RANGE_H_
#define WELDNN_FORMATS_ONNX_NUMBER_RANGE_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "absl/numeric/int128.h"
#include "absl/status/statusor.h"
#include "base/status.h"
#include "weldnn/number.h"
#include "weldnn/tensor_type.h"

namespace weldnn::onnx {

struct NumberRange {
  TensorType type;
  Number start;
  Number delta;

  static absl::StatusOr<NumberRange> Of(DataType type, Number start,
                                        Number limit, Number delta) {
    // ONNX subtracts in the type of the inputs.
    const double span = IsFloat(type)
                            ? Number(limit.As<double>() - start.As<double>())
                                  .CastTo(type)
                                  .As<double>()
                            : static_cast<double>(Exact(limit) - Exact(start));
    const double count = std::ceil(span / delta.As<double>());
    if (std::isnan(count) || delta.As<double>() == 0 || count > kMaxDimension) {
      return Invalid("cannot count from ", start.ToString(), " to ",
                     limit.ToString(), " by ", delta.ToString(), " in at most ",
                     kMaxDimension, " steps");
    }
    return NumberRange{
        {type, {static_cast<int64_t>(std::max(count, 0.0))}}, start, delta};
  }

  Number operator[](int64_t i) const {
    if (IsFloat(type.data_type))
      return start.As<double>() + static_cast<double>(i) * delta.As<double>();
    return static_cast<int64_t>(Exact(start) + i * Exact(delta));
  }

 private:
  static absl::int128 Exact(Number x) {
    return x.CastTo(DataType::kInt64).As<int64_t>();
  }
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_NUMBER_RANGE_H_
