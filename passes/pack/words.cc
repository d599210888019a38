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

// The one number of `type` that `x` is everywhere, as a scalar.
std::optional<Id> ZeroPoint(prim::Builder& b, Id x, DataType type) {
  x = SkipViews(b, x);
  if (const std::optional<double> value = SplatValue(b[x])) {
    const Number number = Number(*value).CastTo(type);
    if (number.As<double>() != *value) return std::nullopt;
    return b.Scalar(type, number);
  }
  const std::optional<Id> source = Narrow(b, x);
  if (!source || b.data_type(*source) != type ||
      b[*source].type.element_count() != 1)
    return std::nullopt;
  return b.Reshape(*source, {});
}

// 128 more, if it is signed.
Id Unsigned(prim::Builder& b, Id x) {
  constexpr DataType kUint8 = DataType::kUint8;
  if (b.data_type(x) == kUint8) return x;
  if (const std::optional<double> value = SplatValue(b[x]))
    return b.Broadcast(b.Scalar(kUint8, Number(*value + 128).CastTo(kUint8)),
                       b.shape(x));
  return b.Apply(Opcode::kAdd, {b.Cast(x, kUint8), b.Scalar(kUint8, 128U)});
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

std::optional<Bytes> AsBytes(prim::Builder& b, Id x) {
  const prim::Node& node = b[x];
  if (node.Is<prim::View, prim::Reshape>()) {
    std::optional<Bytes> bytes = AsBytes(b, node.operands[0]);
    if (bytes) {
      bytes->values = b.Add(node.primitive, {bytes->values},
                            {DataType::kUint8, node.shape()});
    }
    return bytes;
  }
  if (const std::optional<Id> source = Narrow(b, x)) {
    return Bytes{Unsigned(b, *source),
                 Unsigned(b, b.Scalar(b.data_type(*source), 0))};
  }
  if (!node.Is(Opcode::kSub)) return std::nullopt;
  const std::optional<Id> source = Narrow(b, SkipViews(b, node.operands[0]));
  if (!source) return std::nullopt;
  const std::optional<Id> zero =
      ZeroPoint(b, node.operands[1], b.data_type(*source));
  if (!zero) return std::nullopt;
  return Bytes{AsBytes(b, node.operands[0]).value().values, Unsigned(b, *zero)};
}

bool FitsNineBits(const prim::Builder& b, Id x) {
  const auto [low, high] = RangeOf(b, x);
  return low >= -255 && high <= 255;
}

bool FitsInt8(const prim::Builder& b, Id weights) {
  const auto [low, high] = RangeOf(b, weights);
  return low >= INT8_MIN && high <= INT8_MAX;
}

Id WithoutZero(prim::Builder& b, Id sums, Id zero, Id weights, int batch_axes) {
  if (SplatValue(b[zero]) == 0) return sums;
  std::vector<int> depth(b.rank(weights) - 1 - batch_axes);
  std::iota(depth.begin(), depth.end(), batch_axes);
  const Id columns =
      b.Reduce(Opcode::kAdd, b.Cast(weights, DataType::kInt32), depth);
  const Id excess =
      b.Apply(Opcode::kMul, {columns, b.Cast(zero, DataType::kInt32)});
  return b.Apply(Opcode::kSub, {sums, excess});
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
