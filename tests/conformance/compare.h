// How conformance cases judge a result.

#ifndef WELDNN_TESTS_CONFORMANCE_COMPARE_H_
#define WELDNN_TESTS_CONFORMANCE_COMPARE_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "weldnn/tensor.h"

namespace weldnn::conformance {

struct Tolerance {
  enum class Metric : uint8_t { kUlp, kAbsolute };
  Metric metric;
  double value;  // Inclusive.
};

// `expected` is as it was written, not yet rounded to `type`.
bool IsWithin(const Tolerance& tolerance, DataType type, Number actual,
              Number expected);

// The error counts the elements that are out of tolerance and shows the first.
absl::Status Compare(const Tolerance& tolerance, const Tensor& actual,
                     absl::FunctionRef<Number(int64_t)> expected);

}  // namespace weldnn::conformance

#endif  // WELDNN_TESTS_CONFORMANCE_COMPARE_H_
