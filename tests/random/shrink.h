// Makes a failing sample small.

#ifndef WELDNN_TESTS_RANDOM_SHRINK_H_
#define WELDNN_TESTS_RANDOM_SHRINK_H_

#include "absl/functional/function_ref.h"
#include "tests/random/sample.h"

namespace weldnn::test {

// Drops outputs and nodes, fixes open sizes and shortens axes, for as long as
// it still `fails`.
Sample Shrink(Sample sample, absl::FunctionRef<bool(const Sample&)> fails);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_SHRINK_H_
