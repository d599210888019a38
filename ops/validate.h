// WebNN's validation of one operator: first what the operator table says, then
// its family's shape inference.

#ifndef WELDNN_OPS_VALIDATE_H_
#define WELDNN_OPS_VALIDATE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/attributes.h"
#include "weldnn/op.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

// Gives the results' types. `operands` are within CheckLimits and in the
// table's order, with null or nothing for an option that is left out.
//
// Completes `attributes`, so that no consumer derives a default:
// - Each is present and of its table's kind, but `outputSizes` and resample2d's
//   `sizes` may be absent. Where they are given, the option that they override
//   (`outputPadding`, `outputShapeRounding`, `scales`) is made to agree.
// - Scalars are cast to the first operand's data type. clamp's missing or NaN
//   bound is the end of that type's range.
// - split's `splits` is the list of sizes.
absl::StatusOr<std::vector<TensorType>> Validate(
    Op op, absl::Span<const TensorType* const> operands,
    Attributes& attributes);

// How many results a call asks for, valid or not. At least one.
size_t ResultCount(Op op, const Attributes& attributes);

// How a message names an operator: "conv2d [stem]", or "conv2d" with no label.
std::string Describe(Op op, std::string_view label);

}  // namespace weldnn

#endif  // WELDNN_OPS_VALIDATE_H_
