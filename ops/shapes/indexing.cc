// Shapes of gathers and scatters.

#include "ops/shapes/inference.h"

namespace weldnn {
namespace {

// A scatter's updates have the shape that its indices would gather.
absl::StatusOr<Shapes> Scattered(Call& call,
                                 const absl::StatusOr<Shapes>& gathered) {
  WELDNN_RETURN_IF_ERROR(gathered.status());
  WELDNN_RETURN_IF_ERROR(call.ExpectShape(
      "updates", gathered->front(),
      absl::StrCat(call.Show(), " with ", call.Show("indices"))));
  return Shapes{call.input()};
}

}  // namespace

absl::StatusOr<Shapes> InferGather(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  const Dims& indices = call.ShapeOf("indices");
  Dims shape = call.input();
  const auto place = shape.erase(shape.begin() + axis);
  shape.insert(place, indices.begin(), indices.end());
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferGatherElements(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  WELDNN_ASSIGN_OR_RETURN(Dims shape, call.ExpectInputShapeBesides(axis));
  shape[axis] = call.ShapeOf("indices")[axis];
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferGatherND(Call& call) {
  const Dims& input = call.input();
  Dims shape = call.ShapeOf("indices");
  if (!shape.back().is_number()) {
    return Invalid("the last dimension of ", call.Show("indices"),
                   " is open, but must be a number, as it counts axes");
  }
  const int64_t coordinates = shape.back().number();
  if (coordinates > std::ssize(input)) {
    return Invalid(call.Show("indices"), " holds ", coordinates,
                   " coordinates for each place, but ", call.Show(),
                   " takes at most ", input.size());
  }
  shape.pop_back();
  shape.insert(shape.end(), input.begin() + coordinates, input.end());
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferScatterElements(Call& call) {
  return Scattered(call, InferGatherElements(call));
}

absl::StatusOr<Shapes> InferScatterND(Call& call) {
  return Scattered(call, InferGatherND(call));
}

}  // namespace weldnn
