#include "passes/pack/words.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/dim.h"
#include "base/element.h"
#include "graph/prim/contraction.h"
#include "graph/prim/views.h"
#include "passes/common/rewrite.h"
#include "passes/pack/through_views.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

// The 8-bit value that `x` is a cast of.
std::optional<Id> Narrow(const prim::Builder& b, Id x) {
  if (!b[x].Is(Opcode::kCast)) return std::nullopt;
  const Id source = b[x].operands[0];
  if (BitWidth(b.data_type(source)) != 8) return std::nullopt;
  return source;
}

// The same numbers in `type`, 128 more or less if its sign is another.
Id Shifted(prim::Builder& b, Id x, DataType type) {
  if (b.data_type(x) == type) return x;
  if (const std::optional<double> value = SplatValue(b[x]))
    return b.Broadcast(b.Scalar(type, *value + (IsSigned(type) ? -128 : 128)),
                       b.shape(x));
  return b.Apply(Opcode::kAdd, {b.Cast(x, type),
                                b.Scalar(type, IsSigned(type) ? -128 : 128)});
}

using Range = std::pair<int64_t, int64_t>;

Range RangeOf(DataType type) {
  return {Lowest(type).As<int64_t>(), Highest(type).As<int64_t>()};
}

// Of an int16 node, without a look at its operands' values.
Range RangeOfLeaf(const prim::Builder& b, Id x) {
  x = SkipViews(b, x);
  if (const auto* splat = b[x].As<prim::Splat>())
    return {splat->value.As<int64_t>(), splat->value.As<int64_t>()};
  if (const auto* constant = b[x].As<prim::Constant>()) {
    Range range = {INT16_MAX, INT16_MIN};
    for (int64_t i = b[x].type.element_count().number() - 1; i >= 0; --i) {
      const auto number =
          ReadElement(DataType::kInt16, constant->data.data(), i).As<int64_t>();
      range = {std::min(range.first, number), std::max(range.second, number)};
    }
    return range;
  }
  return RangeOf(b.data_type(Narrow(b, x).value_or(x)));
}

// It may exceed int16, where the value wraps.
Range RangeOf(const prim::Builder& b, Id x) {
  const prim::Node& node = b[SkipViews(b, x)];
  if (!node.Is(Opcode::kSub)) return RangeOfLeaf(b, x);
  const auto [low, high] = RangeOfLeaf(b, node.operands[0]);
  const auto [least, most] = RangeOfLeaf(b, node.operands[1]);
  return {low - most, high - least};
}

Id FillAxis(prim::Builder& b, Id x, int axis) {
  const Dim& extent = b.shape(x)[axis];
  Dims filler(b.rank(x));
  filler[axis] = RoundUp(extent, prim::PerWord(b.data_type(x))) - extent;
  return b.Pad(x, Dims(b.rank(x)), filler);
}

}  // namespace

std::optional<Bytes> AsBytes(prim::Builder& b, Id x, DataType type,
                             const std::vector<int>& apart) {
  const std::vector<Id> terms =
      OperandsOf(b, x, Opcode::kSub)
          .value_or(std::vector{
              x, b.Broadcast(b.Scalar(DataType::kInt16, 0), b.shape(x))});
  const auto source = OperandsOf(b, terms[0], Opcode::kCast);
  if (!source || BitWidth(b.data_type(source->front())) != 8)
    return std::nullopt;
  const DataType given = b.data_type(source->front());
  Id zero = terms[1];
  if (const Id one = SkipViews(b, zero);
      b[one].type.element_count() == 1 || b[one].Is<prim::Splat>()) {
    zero = b.Reshape(one, Dims(b.rank(x), 1));
  } else {
    for (int axis = 0; axis < b.rank(x); ++axis) {
      if (std::ranges::count(apart, axis) > 0) continue;
      if (b.shape(x)[axis] != RunLength(b, terms[1], axis)) return std::nullopt;
      zero = b.Slice(zero, axis, 0, 1);
    }
  }
  // A small constant has been cast already.
  const auto [low, high] = RangeOfLeaf(b, zero);
  if (low < RangeOf(given).first || high > RangeOf(given).second)
    return std::nullopt;
  const std::optional<double> value = SplatValue(b[zero]);
  zero = value ? b.Broadcast(b.Scalar(given, *value), b.shape(zero))
               : b.Cast(zero, given);
  return Bytes{Shifted(b, source->front(), type), Shifted(b, zero, type)};
}

bool FitsNineBits(const prim::Builder& b, Id x) {
  const auto [low, high] = RangeOf(b, x);
  return low >= -255 && high <= 255;
}

bool FitsInt8(const prim::Builder& b, Id weights) {
  const auto [low, high] = RangeOf(b, weights);
  return low >= INT8_MIN && high <= INT8_MAX;
}

Id FillWords(prim::Builder& b, Id x, int64_t groups) {
  const int last = b.rank(x) - 1;
  if (groups == 1) return FillAxis(b, x, last);
  Dims shape = b.shape(x);
  shape.back() = FloorDiv(shape.back(), groups);
  shape.insert(shape.begin() + last, groups);
  x = FillAxis(b, b.Reshape(x, shape), last + 1);
  shape.pop_back();
  shape.back() = groups * b.shape(x).back();
  return b.Reshape(x, shape);
}

Id PackWords(prim::Builder& b, Id weights, const Panels& panels) {
  const int64_t count = prim::PerWord(b.data_type(weights));
  const int axis = b.rank(weights) - 2;
  weights = FillAxis(b, weights, axis);
  Dims shape = b.shape(weights);
  shape[axis] = FloorDiv(shape[axis], count);
  Dims split = shape;
  split.insert(split.end() - 1, count);
  std::vector<int> order(split.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis + 1], order[axis + 2]);
  shape.back() *= count;
  return Pack(b,
              b.Reshape(b.Transpose(b.Reshape(weights, split), order), shape),
              {panels.batch_axes, panels.groups, panels.panel * count});
}

}  // namespace weldnn::passes
