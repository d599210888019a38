// Shapes of the operators that WebNN does not have.

#include "ops/shapes/inference.h"

namespace weldnn {
namespace {

// After this, the first operand's shape is the input's.
absl::Status CheckGradient(Call& call, std::string_view of = "input") {
  return call.ExpectShape("gradOutput", call.ShapeOf(of), of);
}

absl::StatusOr<int> AxisAfterBatch(const Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  if (axis > 0) return axis;
  return Invalid("axis is 0, but must be at least 1, as axis 0 is the batch");
}

// The shapes of a batch or group norm's small operands and results.
struct SmallShapes {
  Dims channels;
  Dims statistics;
};

absl::StatusOr<SmallShapes> CheckSmallOperands(Call& call) {
  const bool has_groups = call.attributes().Has("groups");
  WELDNN_ASSIGN_OR_RETURN(const int axis,
                          has_groups ? AxisAfterBatch(call) : call.Axis());
  const Dim& channels = call.input()[axis];
  SmallShapes shapes = {{channels}, {channels}};
  std::string reason = absl::StrCat(call.Show("input"), " with axis=", axis);
  for (std::string_view operand : {"scale", "bias", "gradScale", "gradBias"}) {
    WELDNN_RETURN_IF_ERROR(call.ExpectShape(operand, shapes.channels, reason));
  }
  if (has_groups) {
    const int64_t groups = call.attributes().Int("groups");
    if (groups == 0 ||
        !call.Divides(groups, channels, "groups that divide its channels")) {
      return Invalid("groups is ", groups, ", but must divide the ", channels,
                     " channels of ", reason);
    }
    shapes.statistics = {call.input()[0], groups};
    reason = absl::StrCat(call.Show("input"), " with groups=", groups);
  }
  for (std::string_view operand : {"mean", "variance"}) {
    WELDNN_RETURN_IF_ERROR(
        call.ExpectShape(operand, shapes.statistics, reason));
  }
  return shapes;
}

}  // namespace

absl::StatusOr<Shapes> InferGroupNormalization(Call& call) {
  if (call.Has("mean") != call.Has("variance")) {
    return Invalid(call.Has("mean") ? "variance" : "mean",
                   " is missing, but mean and variance come as a pair");
  }
  WELDNN_RETURN_IF_ERROR(CheckSmallOperands(call).status());
  return Shapes{call.input()};
}

absl::StatusOr<Shapes> InferNormalizationTraining(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const SmallShapes small, CheckSmallOperands(call));
  return Shapes{call.input(), small.statistics, small.statistics};
}

absl::StatusOr<Shapes> InferNormalizationBackward(Call& call) {
  WELDNN_RETURN_IF_ERROR(CheckGradient(call));
  WELDNN_ASSIGN_OR_RETURN(const SmallShapes small, CheckSmallOperands(call));
  const std::string& propagation = call.attributes().String("propagation");
  if (propagation == "data") return Shapes{call.input()};
  for (std::string_view sum : {"gradScale", "gradBias"}) {
    if (call.Has(sum)) {
      return Invalid(sum, R"( is given, so propagation must be "data", not ")",
                     propagation, "\"");
    }
  }
  if (propagation == "weights") return Shapes{small.channels, small.channels};
  return Shapes{call.input(), small.channels, small.channels};
}

absl::StatusOr<Shapes> InferLocalResponse(Call& call) {
  WELDNN_RETURN_IF_ERROR(CheckGradient(call));
  WELDNN_RETURN_IF_ERROR(AxisAfterBatch(call).status());
  if (call.attributes().Int("size") == 0) {
    return Invalid("size is 0, but must be at least 1");
  }
  return Shapes{call.input()};
}

absl::StatusOr<Shapes> InferReluBackward(Call& call) {
  WELDNN_RETURN_IF_ERROR(CheckGradient(call, "output"));
  return Shapes{call.input()};
}

absl::StatusOr<Shapes> InferRange(Call& call) {
  return Shapes{Dims{call.attributes().Size("count")}};
}

}  // namespace weldnn
