#include "passes/decompose/movement.h"

#include <string>

namespace weldnn::decompose {
namespace {

// Gives each axis that grows a new neighbour to broadcast along, inside it for
// copies of elements and outside it for copies of the whole axis.
Term Repeat(Term x, const Dims& shape, bool elements) {
  Dims split;
  std::vector<int> axes;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Dim& extent = x.shape()[axis];
    const Dim copies = FloorDiv(shape[axis], extent);
    const bool splits = extent != 1 && copies != 1;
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
    parts.push_back(
        part.value().ConformBesides(call.axis(), call.result_shape()));
  }
  return Concat(parts, call.axis());
}

Term Pad(const Call& call) {
  const Term x = call.stored(0);
  const Attributes& options = call.attributes;
  return x.Sibling(x.builder().Pad(
      x.id(), options.Sizes("beginningPadding"), options.Sizes("endingPadding"),
      options.Scalar("value"), PadMode(options.String("mode"))));
}

Term Range(const Call& call) {
  const Dim start = call.attributes.Size("start");
  const int64_t step = call.attributes.Int("step");
  const Term first(call.builder, call.builder.Size(DataType::kInt64, start));
  if (step == 0) return first.Broadcast(call.result_shape());
  Term x = first.Iota(call.result_shape(), 0, DataType::kInt64);
  if (step != 1) x = x * step;
  return start == 0 ? x : x + first;
}

Term Reverse(const Call& call) {
  Term x = call.stored(0);
  for (const int axis : call.axes()) x = x.Reverse(axis);
  return x;
}

Term Slice(const Call& call) {
  const Dims starts = call.attributes.Sizes("starts");
  Term x = call.stored(0);
  for (int axis = 0; axis < x.rank(); ++axis) {
    x = x.Slice(axis, starts[axis], call.result_shape()[axis],
                call.attributes.Ints("strides")[axis]);
  }
  return x;
}

std::vector<Term> Split(const Call& call) {
  std::vector<Term> parts;
  Dim start = 0;
  for (const ValueType& result : call.results) {
    const Dim& count = result.shape[call.axis()];
    parts.push_back(call.stored(0).Slice(call.axis(), start, count));
    start += count;
  }
  return parts;
}

Term Triangular(const Call& call) {
  const Term x = call.operand(0);
  const Dims matrix(x.shape().end() - 2, x.shape().end());
  const Term diagonal = x.Iota(matrix, 1) - x.Iota(matrix, 0);
  const int64_t border = call.attributes.Int("diagonal");
  const Term keep = call.attributes.Bool("upper") ? LessEqual(border, diagonal)
                                                  : LessEqual(diagonal, border);
  return Select(keep, x, x.Scalar(0));
}

Term Tile(Term x, const Dims& shape) {
  return Repeat(x, shape, /*elements=*/false);
}

Term Stretch(Term x, const Dims& shape) {
  return Repeat(x, shape, /*elements=*/true);
}

Term PadAxis(Term x, int axis, const Dim& before, const Dim& after,
             Number value) {
  Dims befores(x.rank());
  Dims afters(x.rank());
  befores[axis] = before;
  afters[axis] = after;
  return x.Sibling(x.builder().Pad(x.id(), befores, afters, value));
}

}  // namespace weldnn::decompose
