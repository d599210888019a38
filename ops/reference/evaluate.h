// What each operator computes, in plain scalar code. Floating-point work is
// done in double precision and rounded once, to the result's type; integer work
// is exact and wraps.
//
// Where WebNN leaves the choice open:
// - NaN passes through max, min, relu, clamp, and the reductions and pools that
//   pick an extreme. argMax and argMin give the first NaN, else the first
//   extreme.
// - Integer division truncates, and x / 0 is 0.
// - Floats saturate when cast or quantized to integers, and NaN becomes 0.
// - Indices are clamped. Of two updates to one place, the later stays.
// - A pool's window that is all padding gives 0.

#ifndef WELDNN_OPS_REFERENCE_EVALUATE_H_
#define WELDNN_OPS_REFERENCE_EVALUATE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/attributes.h"
#include "weldnn/op.h"
#include "weldnn/tensor.h"

namespace weldnn::reference {

// The arguments are those of a validated node. `operands` holds null for an
// option that was left out.
absl::StatusOr<std::vector<Tensor>> Evaluate(
    Op op, absl::Span<const Tensor* const> operands,
    const Attributes& attributes, absl::Span<const TensorType> result_types);

}  // namespace weldnn::reference

#endif  // WELDNN_OPS_REFERENCE_EVALUATE_H_
