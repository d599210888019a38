// Decides whether a graph's outputs are right.
//
// No fixed tolerance suits a random graph: a difference may cancel, and a floor
// may turn the last bit into a whole step. So an element that is not close to
// the reference's is held against further runs of the reference, in which each
// operator that rounds is disturbed by about as much as it may err.

#ifndef WELDNN_TESTS_RANDOM_ORACLE_H_
#define WELDNN_TESTS_RANDOM_ORACLE_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "tests/random/sample.h"

namespace weldnn::test {

// kUnknown is no verdict: the disturbances excuse so much of an output that
// they might hide a fault. Any other error names a wrong element.
absl::Status Judge(const Sample& sample, absl::Span<const Tensor> expected,
                   absl::Span<const Tensor> actual);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_ORACLE_H_
