#include "passes/decompose/window.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arithmetic.h"

namespace weldnn::decompose {
namespace {

using enum prim::Opcode;
using Window = std::array<prim::WindowAxis, 2>;

constexpr std::string_view kChannelLast = "nhwc";

// Layouts are spelled with a letter for each axis.
Term Relayout(Term x, std::string_view from, std::string_view to) {
  std::vector<int> permutation;
  for (const char axis : to) {
    permutation.push_back(static_cast<int>(from.find(axis)));
  }
  return x.Transpose(permutation);
}

// The channel-last side of an operator on images.
struct Images {
  Images(const Call& call, std::string_view layout_option)
      : layout(call.attributes.String(layout_option)),
        input(Relayout(call.operand(0), layout, kChannelLast)) {
    for (const char axis : kChannelLast) {
      result_shape.push_back(call.result_shape()[layout.find(axis)]);
    }
  }

  Term Restore(Term result) const {
    return Relayout(result, kChannelLast, layout);
  }

  std::string_view layout;
  Term input;
  Shape result_shape;
};

// `axis` is 0 for the height and 1 for the width.
prim::WindowAxis SlidingAxis(const Call& call, size_t axis, int64_t taps) {
  const Attributes& options = call.attributes;
  return {.phases = {{-options.Ints("padding")[2 * axis], taps}},
          .stride = options.Ints("strides")[axis],
          .dilation = options.Ints("dilations")[axis]};
}

// One axis of a transposed convolution, as a window with phases.
struct PhasedAxis {
  prim::WindowAxis window;
  std::vector<int32_t> taps;  // The filter's, in the order that Conv reads.
};

// Tap k carries input i to output i·stride + k·dilation − padding, so it only
// ever reaches one phase of the stride. Later taps bring earlier inputs.
PhasedAxis SplitIntoPhases(const prim::WindowAxis& forward, int64_t outputs) {
  const auto [first, taps] = forward.phases.front();
  const int64_t stride = forward.stride;
  PhasedAxis axis;
  axis.window.dilation = forward.dilation / std::gcd(forward.dilation, stride);
  axis.window.phases.resize(std::min(stride, outputs));
  std::vector<std::vector<int32_t>> members(axis.window.phases.size());
  for (int64_t k = taps - 1; k >= 0; --k) {
    const int64_t reach = first + k * forward.dilation;
    const int64_t strides = FloorDiv(reach, stride);
    const int64_t p = reach - strides * stride;
    if (p >= outputs) continue;
    prim::WindowAxis::Phase& phase = axis.window.phases[p];
    if (phase.taps++ == 0) phase.first = -strides;
    members[p].push_back(static_cast<int32_t>(k));
  }
  const int64_t max_taps = axis.window.max_taps();
  for (std::vector<int32_t>& phase : members) {
    phase.resize(max_taps);
    axis.taps.insert(axis.taps.end(), phase.begin(), phase.end());
  }
  return axis;
}

// From [H,W,C,O/groups] to [H,W,C/groups,O].
Term RegroupTransposedFilter(Term filter, int64_t groups) {
  if (groups == 1) return filter;
  const Shape& s = filter.shape();
  return filter.Reshape({s[0], s[1], groups, s[2] / groups, s[3]})
      .Transpose({0, 1, 3, 2, 4})
      .Reshape({s[0], s[1], s[2] / groups, groups * s[3]});
}

Term HwioFilter(const Call& call) {
  return Relayout(call.operand(1), call.attributes.String("filterLayout"),
                  "hwio");
}

Term Convolve(const Call& call, const Images& images, Term filter,
              const Window& window) {
  return images.input.Then(prim::Conv{window, call.attributes.Int("groups")},
                           images.result_shape, {filter.id()});
}

Term AddBias(const Call& call, Term sums) {
  const std::optional<Term> bias = call.option(2);
  return bias ? sums + *bias : sums;
}

// How many taps of the window at `position` fall inside `extent`.
int64_t TapsInside(const prim::WindowAxis& axis, int64_t position,
                   int64_t extent) {
  const auto [first, taps] = axis.phases.front();
  const auto taps_below = [&, start = position * axis.stride +
                                      first](int64_t limit) {
    return std::clamp<int64_t>(CeilDiv(limit - start, axis.dilation), 0, taps);
  };
  return taps_below(extent) - taps_below(0);
}

Window PoolWindow(const Call& call) {
  const std::vector<int64_t>& taps = call.attributes.Ints("windowDimensions");
  return {SlidingAxis(call, 0, taps[0]), SlidingAxis(call, 1, taps[1])};
}

Term Pool(prim::Opcode combine, Term x, const Window& window,
          const Shape& shape) {
  const auto is_whole = [&](int axis) {
    const int64_t extent = x.shape()[axis];
    return shape[axis] == 1 &&
           TapsInside(window[axis - 1], 0, extent) == extent;
  };
  if (is_whole(1) && is_whole(2)) return x.Reduce(combine, {1, 2});
  return x.Then(prim::Pool{combine, window}, shape);
}

// What each position along `axis` of the result is an average of: a scalar
// where all agree. An empty window counts as 1, which makes its average 0.
Term Counts(const Images& images, const Window& window, int axis) {
  const Term x = images.input;
  const auto count = [&](int64_t position) {
    return std::max<int64_t>(
        TapsInside(window[axis - 1], position, x.shape()[axis]), 1);
  };
  const int64_t positions = images.result_shape[axis];
  const int64_t taps = window[axis - 1].max_taps();
  const bool all_inside = count(0) == taps && count(positions - 1) == taps;
  int64_t alike = all_inside ? positions : 1;
  while (alike < positions && count(alike) == count(0)) ++alike;
  if (alike == positions) return x.Scalar(count(0));
  std::vector<float> counts(positions);
  for (int64_t i = 0; i < positions; ++i) {
    counts[i] = static_cast<float>(count(i));
  }
  Shape shape(x.rank(), 1);
  shape[axis] = positions;
  return x.Table(std::move(counts)).BroadcastAlong({axis}, shape);
}

}  // namespace

Term Conv2d(const Call& call) {
  const Images images(call, "inputLayout");
  const Term filter = HwioFilter(call);
  const Window window = {SlidingAxis(call, 0, filter.shape()[0]),
                         SlidingAxis(call, 1, filter.shape()[1])};
  return images.Restore(AddBias(call, Convolve(call, images, filter, window)));
}

Term ConvTranspose2d(const Call& call) {
  const Images images(call, "inputLayout");
  Term filter =
      RegroupTransposedFilter(HwioFilter(call), call.attributes.Int("groups"));
  Window window;
  for (const int axis : {0, 1}) {
    PhasedAxis phased =
        SplitIntoPhases(SlidingAxis(call, axis, filter.shape()[axis]),
                        images.result_shape[axis + 1]);
    if (phased.taps.empty()) {  // The padding crops all that the input reaches.
      return images.Restore(
          AddBias(call, filter.Scalar(0).Broadcast(images.result_shape)));
    }
    window[axis] = std::move(phased.window);
    filter = filter.Take(filter.Table(std::move(phased.taps)), axis);
  }
  return images.Restore(AddBias(call, Convolve(call, images, filter, window)));
}

Term AveragePool2d(const Call& call) {
  const Images images(call, "layout");
  const Window window = PoolWindow(call);
  const Term sums = Pool(kAdd, images.input, window, images.result_shape);
  const Term counts = Counts(images, window, 1) * Counts(images, window, 2);
  return images.Restore(sums * (1 / counts));
}

Term L2Pool2d(const Call& call) {
  const Images images(call, "layout");
  return images.Restore(
      Apply(kSqrt, Pool(kAdd, images.input * images.input, PoolWindow(call),
                        images.result_shape)));
}

Term MaxPool2d(const Call& call) {
  const Images images(call, "layout");
  return images.Restore(
      Pool(kMax, images.input, PoolWindow(call), images.result_shape));
}

}  // namespace weldnn::decompose
