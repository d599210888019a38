// Shapes of operators that move elements to places known in advance.

#include <numeric>

#include "ops/shapes/inference.h"

namespace weldnn {

absl::StatusOr<Shapes> InferConcat(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  WELDNN_ASSIGN_OR_RETURN(Dims shape, call.ExpectInputShapeBesides(axis));
  for (const ValueType* part : call.operands().subspan(1)) {
    shape[axis] += part->shape[axis];
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferExpand(Call& call) {
  const Dims given = call.attributes().Sizes("newShape");
  const std::optional<Dims> shape = call.BroadcastTo(call.input(), given);
  if (!shape) {
    return Invalid(call.Show(), " does not broadcast to newShape ", given,
                   "; only dimensions of 1 can grow");
  }
  call.attributes().SetSizes("newShape", *shape);
  return Shapes{*shape};
}

absl::StatusOr<Shapes> InferPad(Call& call) {
  const Dims& input = call.input();
  const bool reflects = call.attributes().String("mode") == "reflection";
  Dims shape = input;
  for (std::string_view side : {"beginningPadding", "endingPadding"}) {
    WELDNN_ASSIGN_OR_RETURN(const Dims padding, call.Sizes(side, input.size()));
    for (size_t axis = 0; axis < input.size(); ++axis) {
      if (reflects &&
          !call.AtLeast(input[axis], padding[axis] + 1,
                        "a reflection that is smaller than its input")) {
        return Invalid(side, " is ", padding,
                       ", but a reflection must be smaller than ", call.Show(),
                       " on each axis");
      }
      shape[axis] += padding[axis];
    }
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferReshape(Call& call) {
  const ValueType& input = *call.operands()[0];
  const ValueType result(input.data_type, call.attributes().Sizes("newShape"));
  WELDNN_RETURN_IF_ERROR(At("newShape", result.CheckLimits()));
  if (!call.Agree(result.element_count(), input.element_count(),
                  "as many elements in newShape as in its input")) {
    return Invalid("newShape ", result.shape, " has ", result.element_count(),
                   " elements, but ", call.Show(), " needs ",
                   input.element_count());
  }
  return Shapes{result.shape};
}

absl::StatusOr<Shapes> InferReverse(Call& call) {
  call.Default("axes", AxesFrom(0, call.input()));
  WELDNN_RETURN_IF_ERROR(call.Axes("axes").status());
  return Shapes{call.input()};
}

absl::StatusOr<Shapes> InferSlice(Call& call) {
  const size_t rank = call.input().size();
  call.Default("strides", Ints(rank, 1));
  WELDNN_ASSIGN_OR_RETURN(const Dims starts, call.Sizes("starts", rank));
  WELDNN_ASSIGN_OR_RETURN(const Dims sizes, call.Sizes("sizes", rank, 1));
  WELDNN_ASSIGN_OR_RETURN(const Ints strides, call.List("strides", rank, 1));
  Dims shape(rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    if (!call.AtLeast(call.input()[axis], starts[axis] + sizes[axis],
                      "to stay within its input")) {
      return Invalid("starts ", starts, " and sizes ", sizes, " end at ",
                     starts[axis] + sizes[axis], " on axis ", axis,
                     ", but must stay within ", call.Show());
    }
    shape[axis] = CeilDiv(sizes[axis], strides[axis]);
  }
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferSplit(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int axis, call.Axis());
  Attributes& attributes = call.attributes();
  const Dim& extent = call.input()[axis];
  const auto given = attributes.entries().find("splits");
  if (const auto* parts = given == attributes.entries().end()
                              ? nullptr
                              : std::get_if<int64_t>(&given->second)) {
    WELDNN_RETURN_IF_ERROR(CheckTensorCount("splits", *parts));
    if (!call.Divides(*parts, extent, "splits to divide its axis")) {
      return Invalid("splits is ", *parts, ", but must divide axis ", axis,
                     " of ", call.Show());
    }
    attributes.SetSizes("splits", Dims(*parts, FloorDiv(extent, *parts)));
  }
  const int64_t count = std::ssize(attributes.Sizes("splits"));
  WELDNN_RETURN_IF_ERROR(CheckTensorCount("splits", count));
  WELDNN_ASSIGN_OR_RETURN(const Dims sizes, call.Sizes("splits", count, 1));
  const Dim total = std::accumulate(sizes.begin(), sizes.end(), Dim());
  if (!call.Agree(total, extent, "splits that add up to its axis")) {
    return Invalid("splits ", sizes, " add up to ", total, ", but axis ", axis,
                   " of ", call.Show(), " needs ", extent);
  }
  Shapes shapes(count, call.input());
  for (int64_t i = 0; i < count; ++i) shapes[i][axis] = sizes[i];
  return shapes;
}

absl::StatusOr<Shapes> InferTile(Call& call) {
  Dims shape = call.input();
  WELDNN_ASSIGN_OR_RETURN(const Dims repetitions,
                          call.Sizes("repetitions", shape.size(), 1));
  for (size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] *= repetitions[axis];
  return Shapes{shape};
}

absl::StatusOr<Shapes> InferTranspose(Call& call) {
  const Ints axes = AxesFrom(0, call.input());
  call.Default("permutation", Ints(axes.rbegin(), axes.rend()));
  WELDNN_RETURN_IF_ERROR(call.List("permutation", axes.size()).status());
  WELDNN_ASSIGN_OR_RETURN(const Ints permutation, call.Axes("permutation"));
  return Shapes{Select(call.input(), permutation)};
}

}  // namespace weldnn
