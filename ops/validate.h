// WebNN's validation of one operator: first what the operator table says, then
// its family's shape inference.

#ifndef WELDNN_OPS_VALIDATE_H_
#define WELDNN_OPS_VALIDATE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/constraint.h"
#include "base/value_type.h"
#include "weldnn/attributes.h"
#include "weldnn/op.h"

namespace weldnn {

struct OpInfo;

// Gives the results' types. `operands` are within CheckLimits and in the
// table's order, with null or nothing for an option that is left out.
//
// Completes `attributes`, so that no consumer derives a default:
// - Each is present and of its table's kind, but `outputSizes` and resample2d's
//   `sizes` may be absent. Where they are given, the option that they override
//   (`outputPadding`, `outputShapeRounding`, `scales`) is made to agree.
//   With open sizes the last two cannot, so go by the result's shape.
// - Scalars are cast to the first operand's data type. clamp's missing or NaN
//   bound is the end of that type's range.
// - split's `splits` is the list of sizes.
//
// What open sizes leave undecided is appended to `demands`, with reasons that
// do not name the operator. Only what no size can satisfy is an error.
absl::StatusOr<std::vector<ValueType>> Validate(
    Op op, absl::Span<const ValueType* const> operands, Attributes& attributes,
    std::vector<Constraint>& demands);

// Only what the table says, which needs no more of the shapes than their ranks.
// Gives the results' data type.
absl::StatusOr<DataType> ValidateArguments(
    const OpInfo& info, absl::Span<const ValueType* const> operands,
    Attributes& attributes);

// How many results a call asks for, valid or not. At least one.
size_t ResultCount(Op op, const Attributes& attributes);

// How a message names an operator: "conv2d [stem]", or "conv2d" with no label.
std::string Describe(Op op, std::string_view label);

}  // namespace weldnn

#endif  // WELDNN_OPS_VALIDATE_H_
