// How near compiled code must come to the reference evaluator.

#ifndef WELDNN_TESTS_DIFFERENTIAL_IS_CLOSE_H_
#define WELDNN_TESTS_DIFFERENTIAL_IS_CLOSE_H_

#include <algorithm>
#include <cmath>

#include "gtest/gtest.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

// Floats may be off by a fraction of the largest one; integers must be equal.
inline testing::AssertionResult IsClose(const Tensor& actual,
                                        const Tensor& expected) {
  if (actual.type != expected.type) {
    return testing::AssertionFailure() << "it is " << ToString(actual.type)
                                       << ", not " << ToString(expected.type);
  }
  const int64_t count = expected.type.element_count();
  double largest = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (const auto x = expected.Get(i).As<double>(); std::isfinite(x))
      largest = std::max(largest, std::abs(x));
  }
  const DataType type = expected.type.data_type;
  const double allowed = (type == DataType::kFloat16    ? 4e-3
                          : type == DataType::kBFloat16 ? 3.2e-2
                          : type == DataType::kFloat64  ? 1e-12
                                                        : 1e-4) *
                         largest;
  for (int64_t i = 0; i < count; ++i) {
    const auto a = actual.Get(i).As<double>();
    const auto e = expected.Get(i).As<double>();
    const bool close = IsFloat(type) ? a == e || std::abs(a - e) <= allowed ||
                                           (std::isnan(a) && std::isnan(e))
                                     : actual.Get(i).As<uint64_t>() ==
                                           expected.Get(i).As<uint64_t>();
    if (!close)
      return testing::AssertionFailure()
             << "element " << i << " of " << ToString(expected.type) << " is "
             << a << ", not " << e;
  }
  return testing::AssertionSuccess();
}

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_DIFFERENTIAL_IS_CLOSE_H_
