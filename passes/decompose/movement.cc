#include "passes/decompose/movement.h"

#include <string>

namespace weldnn::decompose {
namespace {

// Gives each axis that grows a new neighbour to broadcast along, inside it for
// copies of elements and outside it for copies of the whole axis.
Term Repeat(Term x, const Shape& shape, bool elements) {
  Shape split;
  std::vector<int> axes;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t extent = x.shape()[axis];
    const int64_t copies = shape[axis] / extent;
    const bool splits = extent > 1 && copies > 1;
    if (splits && !elements) split.push_back(copies);
    axes.push_back(static_cast<int>(split.size()));
    split.push_back(splits ? extent : shape[axis]);
    if (splits && elements) split.push_back(copies);
  }
  return x.BroadcastAlong(axes, split).Reshape(shape);
}

prim::Pad::Mode PadMode(const std::string& name) {
  if (name == "edge") return prim::Pad::Mode::kEdge;
  if (name == "reflection") return prim::Pad::Mode::kReflection;
  return prim::Pad::Mode::kConstant;
}

}  // namespace

Term Concat(const Call& call) {
  std::vector<Term> parts;
  parts.reserve(call.operands.size());
  for (const std::optional<Term>& part : call.operands) {
    parts.push_back(part.value());
  }
  return Concat(parts, call.axis());
}

Term Pad(const Call& call) {
  const Term x = call.stored(0);
  const Attributes& options = call.attributes;
  return x.Sibling(x.builder().Pad(
      x.id(), options.Ints("beginningPadding"), options.Ints("endingPadding"),
      options.Scalar("value"), PadMode(options.String("mode"))));
}

Term Reverse(const Call& call) {
  Term x = call.stored(0);
  for (const int axis : call.axes()) x = x.Reverse(axis);
  return x;
}

Term Slice(const Call& call) {
  Term x = call.stored(0);
  for (int axis = 0; axis < x.rank(); ++axis) {
    x = x.Slice(axis, call.attributes.Ints("starts")[axis],
                call.result_shape()[axis],
                call.attributes.Ints("strides")[axis]);
  }
  return x;
}

std::vector<Term> Split(const Call& call) {
  std::vector<Term> parts;
  int64_t start = 0;
  for (const TensorType& result : call.results) {
    const int64_t count = result.shape[call.axis()];
    parts.push_back(call.stored(0).Slice(call.axis(), start, count));
    start += count;
  }
  return parts;
}

Term Triangular(const Call& call) {
  const Term x = call.operand(0);
  const Shape matrix(x.shape().end() - 2, x.shape().end());
  const Term diagonal = x.Iota(matrix, 1) - x.Iota(matrix, 0);
  const int64_t border = call.attributes.Int("diagonal");
  const Term keep = call.attributes.Bool("upper") ? LessEqual(border, diagonal)
                                                  : LessEqual(diagonal, border);
  return Select(keep, x, x.Scalar(0));
}

Term Tile(Term x, const Shape& shape) {
  return Repeat(x, shape, /*elements=*/false);
}

Term Stretch(Term x, const Shape& shape) {
  return Repeat(x, shape, /*elements=*/true);
}

Term PadAxis(Term x, int axis, int64_t before, int64_t after) {
  std::vector<int64_t> befores(x.rank());
  std::vector<int64_t> afters(x.rank());
  befores[axis] = before;
  afters[axis] = after;
  return x.Sibling(x.builder().Pad(x.id(), befores, afters));
}

}  // namespace weldnn::decompose
