#include "passes/pack/words.h"

#include <algorithm>
#include <vector>

#include "base/dim.h"
#include "graph/prim/contraction.h"
#include "graph/prim/views.h"
#include "passes/common/rewrite.h"
#include "passes/pack/ranges.h"
#include "passes/pack/through_views.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

// The same numbers in `type`, 128 more or less if its sign is another.
Id Shifted(prim::Builder& b, Id x, DataType type) {
  if (b.data_type(x) == type) return x;
  if (const std::optional<double> value = SplatValue(b[x]))
    return b.Broadcast(b.Scalar(type, *value + (IsSigned(type) ? -128 : 128)),
                       b.shape(x));
  return b.Apply(Opcode::kAdd, {b.Cast(x, type),
                                b.Scalar(type, IsSigned(type) ? -128 : 128)});
}

Id FillAxis(prim::Builder& b, Id x, int axis) {
  return b.FillUp(x, axis, prim::PerWord(b.data_type(x)));
}

}  // namespace

std::optional<Bytes> AsBytes(prim::Builder& b, Id x, DataType type,
                             const std::vector<int>& apart) {
  const std::optional<Centered> terms = AsCentered(b, x);
  if (!terms) return std::nullopt;
  const DataType given = b.data_type(terms->bytes);
  Id zero = terms->zero;
  if (const Id one = SkipViews(b, zero);
      b[one].type.element_count() == 1 || b[one].Is<prim::Splat>()) {
    zero = b.Reshape(one, Dims(b.rank(x), 1));
  } else {
    for (int axis = 0; axis < b.rank(x); ++axis) {
      if (std::ranges::count(apart, axis) > 0) continue;
      if (b.shape(x)[axis] != RunLength(b, terms->zero, axis))
        return std::nullopt;
      zero = b.Slice(zero, axis, 0, 1);
    }
  }
  // A small constant has been cast already.
  if (!FitsType(b, zero, given)) return std::nullopt;
  const std::optional<double> value = SplatValue(b[zero]);
  zero = value ? b.Broadcast(b.Scalar(given, *value), b.shape(zero))
               : b.Cast(zero, given);
  return Bytes{Shifted(b, terms->bytes, type), Shifted(b, zero, type)};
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
  shape.back() *= count;
  return Pack(
      b,
      b.Reshape(b.SwapAxes(b.Reshape(weights, split), axis + 1, axis + 2),
                shape),
      {panels.batch_axes, panels.groups, panels.panel * count});
}

}  // namespace weldnn::passes
