#include "passes/decompose/resample.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "passes/decompose/elementwise.h"
#include "passes/decompose/movement.h"

namespace weldnn::decompose {
namespace {

// The centre of output cell `index` lies at Centre(index, from) / (2·to) input
// cells from the edge. Whole numbers keep ties exact.
int64_t Centre(int64_t index, int64_t from) { return (2 * index + 1) * from; }

Term Centres(Term x, const Dim& from, const Dim& to) {
  const Term index = x.Iota({to}, 0, DataType::kInt64);
  return (index * 2 + 1) * index.Size(from);
}

// For each output cell, the input cell that its centre lies in, or the first of
// two that it lies between.
Term NearestCells(Term x, const Dim& from, const Dim& to) {
  if (!from.is_number() || !to.is_number()) {
    const Term centres = Centres(x, from, to);
    return ((centres - 1) / centres.Size(2 * to)).Cast(DataType::kInt32);
  }
  const int64_t count = to.number();
  std::vector<int32_t> cells(count);
  for (int64_t i = 0; i < count; ++i) {
    cells[i] =
        static_cast<int32_t>((Centre(i, from.number()) - 1) / (2 * count));
  }
  return x.Table(std::move(cells));
}

Term Nearest(Term x, int axis, const Dim& to) {
  const Dim& from = x.shape()[axis];
  if (to == 1) return x.Slice(axis, FloorDiv(from - 1, 2), 1);
  if (const std::optional<Dim> step = DivideExactly(from, to);
      step && step->is_number()) {
    return x.Slice(axis, FloorDiv(*step - 1, 2), to, step->number());
  }
  if (DivideExactly(to, from)) return x;  // Stretched later, all axes at once.
  return x.Take(NearestCells(x, from, to), axis);
}

// For each output cell, the input cell on one side of its centre.
struct Side {
  Term cells;
  Term weights;
};

// On a cell, both sides are that cell: a weight of 0 would turn an infinity
// into NaN.
constexpr double kWeightOnCell = 0.5;

std::array<Side, 2> TabulateSides(Term x, int64_t from, int64_t to) {
  const int64_t cell = 2 * to;
  std::vector<int32_t> lows(to);
  std::vector<int32_t> highs(to);
  std::vector<float> low_weights(to);
  std::vector<float> high_weights(to);
  for (int64_t i = 0; i < to; ++i) {
    const int64_t at =
        std::clamp<int64_t>(Centre(i, from) - to, 0, (from - 1) * cell);
    const double t = at % cell == 0 ? kWeightOnCell
                                    : static_cast<double>(at % cell) /
                                          static_cast<double>(cell);
    lows[i] = static_cast<int32_t>(at / cell);
    highs[i] = static_cast<int32_t>(CeilDiv(at, cell));
    low_weights[i] = static_cast<float>(1 - t);
    high_weights[i] = static_cast<float>(t);
  }
  return {{{x.Table(std::move(lows)), x.Table(std::move(low_weights))},
           {x.Table(std::move(highs)), x.Table(std::move(high_weights))}}};
}

// The same, in each call. Only the last division rounds.
std::array<Side, 2> ComputeSides(Term x, const Dim& from, const Dim& to) {
  const Term centres = Centres(x, from, to);
  const Term cell = centres.Size(2 * to);
  const Term at =
      ClampIndex(centres - centres.Size(to), 0, (from - 1) * 2 * to);
  const Term whole = at / cell;
  const Term rest = at - whole * cell;
  const Term is_between = NotEqual(rest, 0);
  const auto weight = [&](Term part) {
    return Select(is_between, part.Cast(DataType::kFloat32) / x.Size(2 * to),
                  x.Scalar(kWeightOnCell));
  };
  const Term low = whole.Cast(DataType::kInt32);
  return {{{low, weight(cell - rest)},
           {low + is_between.Cast(DataType::kInt32), weight(rest)}}};
}

Term Interpolate(Term x, int axis, const Dim& to) {
  const Dim& from = x.shape()[axis];
  if (from == to) return x;
  const auto [low, high] = from.is_number() && to.is_number()
                               ? TabulateSides(x, from.number(), to.number())
                               : ComputeSides(x, from, to);
  const auto weighted = [&](const Side& side) {
    const Term taken = x.Take(side.cells, axis);
    return taken * side.weights.BroadcastAlong({axis}, taken.shape());
  };
  return weighted(low) + weighted(high);
}

}  // namespace

Term Resample2d(const Call& call) {
  const Dims& shape = call.result_shape();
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
