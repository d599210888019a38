// Shapes of operators that work along axes: reductions and normalizations.

#include <algorithm>

#include "ops/shapes/inference.h"

namespace weldnn {
namespace {

Dims Reduced(Call& call, const Ints& axes) {
  Dims shape;
  for (int64_t axis : AxesFrom(0, call.input())) {
    if (std::ranges::count(axes, axis) == 0) {
      shape.push_back(call.input()[axis]);
    } else if (call.attributes().Bool("keepDimensions")) {
      shape.emplace_back(1);
    }
  }
  return shape;
}

// Each parameter of a normalization has the input's extents along `axes`.
absl::StatusOr<Shapes> Normalized(Call& call, const Ints& axes) {
  const Dims shape = Select(call.input(), axes);
  const std::string reason =
      absl::StrCat(call.Show(), " along axes ", ToString(axes));
  for (std::string_view operand : {"mean", "variance", "scale", "bias"}) {
    WELDNN_RETURN_IF_ERROR(call.ExpectShape(operand, shape, reason));
  }
  return Shapes{call.input()};
}

}  // namespace

absl::StatusOr<Shapes> InferAlongAxis(Call& call) {
  WELDNN_RETURN_IF_ERROR(call.Axis().status());
  return Shapes{call.input()};
}

absl::StatusOr<Shapes> InferReduction(Call& call) {
  call.Default("axes", AxesFrom(0, call.input()));
  WELDNN_ASSIGN_OR_RETURN(const Ints axes, call.Axes("axes"));
  return Shapes{Reduced(call, axes)};
}

absl::StatusOr<Shapes> InferArgMinMax(Call& call) {
  static_assert(kMaxDimension <= INT32_MAX, "each index fits outputDataType");
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  return Shapes{Reduced(call, {axis})};
}

absl::StatusOr<Shapes> InferBatchNormalization(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  return Normalized(call, {axis});
}

absl::StatusOr<Shapes> InferInstanceNormalization(Call& call) {
  return Normalized(call,
                    {call.attributes().String("layout") == "nchw" ? 1 : 3});
}

absl::StatusOr<Shapes> InferLayerNormalization(Call& call) {
  call.Default("axes", AxesFrom(1, call.input()));
  WELDNN_ASSIGN_OR_RETURN(const Ints axes, call.Axes("axes"));
  return Normalized(call, axes);
}

}  // namespace weldnn
