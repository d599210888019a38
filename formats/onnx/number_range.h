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
    const double count = Count(type, start, limit, delta);
    if (std::isnan(count) || count > kMaxDimension) {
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
  // It may be negative, and is NaN if there is none.
  static double Count(DataType type, Number start, Number limit, Number delta) {
    if (!IsFloat(type)) {
      const absl::int128 step = Exact(delta);
      if (step == 0) return NAN;
      const absl::int128 span = Exact(limit) - Exact(start);
      return static_cast<double>((span + step - (step > 0 ? 1 : -1)) / step);
    }
    if (delta.As<double>() == 0) return NAN;
    // ONNX subtracts in the type of the inputs.
    const Number span =
        Number(limit.As<double>() - start.As<double>()).CastTo(type);
    return std::ceil(span.As<double>() / delta.As<double>());
  }

  static absl::int128 Exact(Number x) {
    return x.CastTo(DataType::kInt64).As<int64_t>();
  }
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_NUMBER_RANGE_H_
