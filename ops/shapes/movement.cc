// Shapes of operators that move elements to places known in advance.

#include <numeric>

#include "base/arithmetic.h"
#include "ops/shapes/inference.h"

namespace weldnn {

absl::StatusOr<Shapes> InferConcat(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  WELDNN_RETURN_IF_ERROR(call.ExpectInputShapeBesides(axis));
  Shape shape = call.input();
  for (const TensorType* part : call.operands().subspan(1)) {
    shape[axis] += part->shape[axis];
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferExpand(Call& call) {
  const Shape& shape = call.attributes().Ints("newShape");
  if (Broadcast(call.input(), shape) != shape) {
    return Invalid(call.Show(), " does not broadcast to newShape ",
                   ToString(shape), "; only dimensions of 1 can grow");
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferPad(Call& call) {
  const Shape& input = call.input();
  const bool reflects = call.attributes().String("mode") == "reflection";
  Shape shape = input;
  for (std::string_view side : {"beginningPadding", "endingPadding"}) {
    WELDNN_ASSIGN_OR_RETURN(const Ints padding, call.List(side, input.size()));
    for (size_t axis = 0; axis < input.size(); ++axis) {
      if (reflects && padding[axis] >= input[axis]) {
        return Invalid(side, " is ", ToString(padding),
                       ", but a reflection must be smaller than ", call.Show(),
                       " on each axis");
      }
      shape[axis] += padding[axis];
    }
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferReshape(Call& call) {
  const Shape& shape = call.attributes().Ints("newShape");
  const TensorType& input = *call.operands()[0];
  WELDNN_RETURN_IF_ERROR(At("newShape", CheckLimits({input.data_type, shape})));
  if (ElementCount(shape) != input.element_count()) {
    return Invalid("newShape ", ToString(shape), " has ", ElementCount(shape),
                   " elements, but ", call.Show(), " needs ",
                   input.element_count());
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferReverse(Call& call) {
  call.Default("axes", AxesFrom(0, call.input()));
  WELDNN_RETURN_IF_ERROR(call.Axes("axes").status());
  return Shapes{call.input()};
}

absl::StatusOr<Shapes> InferSlice(Call& call) {
  const size_t rank = call.input().size();
  call.Default("strides", Ints(rank, 1));
  WELDNN_ASSIGN_OR_RETURN(const Ints starts, call.List("starts", rank));
  WELDNN_ASSIGN_OR_RETURN(const Ints sizes, call.List("sizes", rank, 1));
  WELDNN_ASSIGN_OR_RETURN(const Ints strides, call.List("strides", rank, 1));
  Shape shape(rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    if (starts[axis] + sizes[axis] > call.input()[axis]) {
      return Invalid("starts ", ToString(starts), " and sizes ",
                     ToString(sizes), " end at ", starts[axis] + sizes[axis],
                     " on axis ", axis, ", but must stay within ", call.Show());
    }
    shape[axis] = CeilDiv(sizes[axis], strides[axis]);
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferSplit(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  Attributes& attributes = call.attributes();
  const int64_t extent = call.input()[axis];
  if (const auto* parts =
          std::get_if<int64_t>(&attributes.entries().at("splits"))) {
    WELDNN_RETURN_IF_ERROR(CheckTensorCount("splits", *parts));
    if (extent % *parts != 0) {
      return Invalid("splits is ", *parts, ", but must divide axis ", axis,
                     " of ", call.Show());
    }
    attributes.Set("splits", Ints(*parts, extent / *parts));
  }
  const int64_t count = std::ssize(attributes.Ints("splits"));
  WELDNN_RETURN_IF_ERROR(CheckTensorCount("splits", count));
  WELDNN_ASSIGN_OR_RETURN(const Ints sizes, call.List("splits", count, 1));
  const int64_t total = std::reduce(sizes.begin(), sizes.end());
  if (total != extent) {
    return Invalid("splits ", ToString(sizes), " add up to ", total,
                   ", but axis ", axis, " of ", call.Show(), " needs ", extent);
  }
  Shapes shapes(count, call.input());
  for (int64_t i = 0; i < count; ++i) shapes[i][axis] = sizes[i];
  return shapes;
}

absl::StatusOr<Shapes> InferTile(Call& call) {
  Shape shape = call.input();
  WELDNN_ASSIGN_OR_RETURN(const Ints repetitions,
                          call.List("repetitions", shape.size(), 1));
  for (size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] *= repetitions[axis];
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferTranspose(Call& call) {
  const Ints axes = AxesFrom(0, call.input());
  call.Default("permutation", {axes.rbegin(), axes.rend()});
  WELDNN_RETURN_IF_ERROR(call.List("permutation", axes.size()).status());
  WELDNN_ASSIGN_OR_RETURN(const Ints permutation, call.Axes("permutation"));
  return Shapes{Select(call.input(), permutation)};
}

}  // namespace weldnn
