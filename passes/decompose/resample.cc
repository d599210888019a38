#include "passes/decompose/resample.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "passes/decompose/movement.h"

namespace weldnn::decompose {
namespace {

// The centre of output cell `index` lies at Centre(index, from) / (2·to) input
// cells from the edge. Whole numbers keep ties exact.
int64_t Centre(int64_t index, int64_t from) { return (2 * index + 1) * from; }

Term Nearest(Term x, int axis, int64_t to) {
  const int64_t from = x.shape()[axis];
  const auto source = [&](int64_t index) {
    return static_cast<int32_t>(CeilDiv(Centre(index, from), 2 * to) - 1);
  };
  if (from % to == 0) return x.Slice(axis, source(0), to, from / to);
  if (to % from == 0) return x;  // Stretched later, all axes at once.
  std::vector<int32_t> sources(to);
  for (int64_t i = 0; i < to; ++i) sources[i] = source(i);
  return x.Take(x.Table(std::move(sources)), axis);
}

Term Interpolate(Term x, int axis, int64_t to) {
  const int64_t from = x.shape()[axis];
  if (from == to) return x;
  const int64_t cell = 2 * to;
  std::vector<int32_t> lows(to);
  std::vector<int32_t> highs(to);
  std::vector<float> low_weights(to);
  std::vector<float> high_weights(to);
  for (int64_t i = 0; i < to; ++i) {
    const int64_t at =
        std::clamp<int64_t>(Centre(i, from) - to, 0, (from - 1) * cell);
    // On a cell, a weight of 0 would turn an infinity into NaN.
    const double t = at % cell == 0 ? 0.5
                                    : static_cast<double>(at % cell) /
                                          static_cast<double>(cell);
    lows[i] = static_cast<int32_t>(at / cell);
    highs[i] = static_cast<int32_t>(CeilDiv(at, cell));
    low_weights[i] = static_cast<float>(1 - t);
    high_weights[i] = static_cast<float>(t);
  }
  const auto weighted = [&](std::vector<int32_t> sources,
                            std::vector<float> weights) {
    const Term taken = x.Take(x.Table(std::move(sources)), axis);
    return taken *
           x.Table(std::move(weights)).BroadcastAlong({axis}, taken.shape());
  };
  return weighted(std::move(lows), std::move(low_weights)) +
         weighted(std::move(highs), std::move(high_weights));
}

}  // namespace

Term Resample2d(const Call& call) {
  const Shape& shape = call.result_shape();
  const bool linear = call.attributes.String("mode") == "linear";
  // The inner axis may be picked lane by lane, so it goes first, while an
  // upsampled tensor is still small.
  std::vector<int> axes = call.axes();
  std::ranges::sort(axes, std::greater());
  Term x = linear ? call.operand(0).Cast(DataType::kFloat32) : call.stored(0);
  for (const int axis : axes) {
    x = (linear ? Interpolate : Nearest)(x, axis, shape[axis]);
  }
  if (linear && !IsFloat(call.stored(0).data_type()))
    x = Apply(prim::Opcode::kRoundEven, x);
  return Stretch(x, shape);
}

}  // namespace weldnn::decompose
