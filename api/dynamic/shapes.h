// Shape arithmetic that needs no elements.

#ifndef WELDNN_API_DYNAMIC_SHAPES_H_
#define WELDNN_API_DYNAMIC_SHAPES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/value_type.h"
#include "weldnn/op.h"

namespace weldnn::dynamic {

// Without `axes`, which must be able to be 1.
absl::StatusOr<Dims> Squeezed(const Dims& input,
                              const std::vector<int64_t>& axes);
// With a 1 at each of the result's `axes`.
absl::StatusOr<Dims> Unsqueezed(const Dims& input,
                                const std::vector<int64_t>& axes);
// The product of the extents before `axis`, and that of the others.
absl::StatusOr<Dims> Flattened(const Dims& input, int64_t axis);

// In a Graph only the number 1 broadcasts. This replaces each open extent that
// may do so, such that the operator's result is right whether it does or not.
void AllowBroadcasts(Op op, absl::Span<ValueType> operands);

}  // namespace weldnn::dynamic

#endif  // WELDNN_API_DYNAMIC_SHAPES_H_
