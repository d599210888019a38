// Shapes of operators that work on each element alone.

#include <cmath>
#include <utility>

#include "base/element.h"
#include "ops/shapes/inference.h"

namespace weldnn {
namespace {

// Compares in `type`, because a double cannot tell large integers apart.
bool Exceeds(Number a, Number b, DataType type) {
  if (IsFloat(type)) return a.As<double>() > b.As<double>();
  if (IsSigned(type)) return a.As<int64_t>() > b.As<int64_t>();
  return a.As<uint64_t>() > b.As<uint64_t>();
}

}  // namespace

absl::StatusOr<Shapes> InferBroadcast(Call& call) {
  Dims shape = call.input();
  for (size_t i = 1; i < call.operands().size(); ++i) {
    std::optional<Dims> both = call.Broadcast(shape, call.operands()[i]->shape);
    if (!both) {
      return Invalid(
          call.Show(i), " does not broadcast with ", call.Show(0),
          i > 1 ? " and " + call.Show(1) : "",
          "; aligned at the last axis, dimensions must be equal or 1");
    }
    shape = *std::move(both);
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferClamp(Call& call) {
  Attributes& attributes = call.attributes();
  const DataType type = call.operands()[0]->data_type;
  const auto bound = [&](std::string_view name, Number none) {
    if (!attributes.Has(name) || std::isnan(attributes.Float(name))) {
      attributes.Set(name, none);
    }
    return attributes.Scalar(name);
  };
  const Number min = bound("minValue", Lowest(type));
  const Number max = bound("maxValue", Highest(type));
  if (Exceeds(min, max, type)) {
    return Invalid("minValue is ", min.ToString(),
                   ", but must not exceed maxValue, ", max.ToString());
  }
  return Shapes{call.input()};
}

absl::StatusOr<Shapes> InferQuantization(Call& call) {
  const Dims& scale = call.ShapeOf("scale");
  if (scale.size() != call.input().size()) {
    return Invalid(call.Show("scale"), " must have the rank of ", call.Show());
  }
  for (size_t axis = 0; axis < scale.size(); ++axis) {
    if (!call.Divides(scale[axis], call.input()[axis],
                      "a scale that divides its input into whole blocks")) {
      return Invalid(call.Show("scale"), " must divide ", call.Show(),
                     " into whole blocks, but does not on axis ", axis);
    }
  }
  WELDNN_RETURN_IF_ERROR(call.ExpectShape("zeroPoint", scale, "scale"));
  return Shapes{call.input()};
}

}  // namespace weldnn
