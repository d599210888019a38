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
#include "base/element.h"
#include "graph/prim/windows.h"
#include "ops/pooling.h"
#include "passes/decompose/movement.h"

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
  Dims result_shape;
};

// Here and below, `axis` is 0 for the height and 1 for the width.
Dim PaddingBefore(const Call& call, size_t axis) {
  return call.attributes.Sizes("padding")[2 * axis];
}

// What a window, which holds only numbers, cannot say of that padding.
Dim OpenPadding(const Call& call, size_t axis) {
  const Dim padding = PaddingBefore(call, axis);
  return padding.is_number() ? 0 : padding;
}

prim::WindowAxis SlidingAxis(const Call& call, size_t axis, int64_t taps) {
  const Attributes& options = call.attributes;
  const Dim padding = PaddingBefore(call, axis) - OpenPadding(call, axis);
  return {.phases = {{-padding.number(), taps}},
          .stride = options.Ints("strides")[axis],
          .dilation = options.Ints("dilations")[axis]};
}

// `ignored` is a value that leaves a window's result as it is.
Term AddOpenPadding(const Call& call, Term x, Number ignored) {
  return x.Sibling(x.builder().Pad(
      x.id(), {0, OpenPadding(call, 0), OpenPadding(call, 1), 0},
      Dims(x.rank()), ignored));
}

// One axis of a transposed convolution, as a window with phases.
struct PhasedAxis {
  prim::WindowAxis window;
  std::vector<int32_t> taps;  // The filter's, in the order that Conv reads.
};

// Tap k carries input i to output i·stride + k·dilation − padding, so it only
// ever reaches one phase of the stride. Later taps bring earlier inputs.
PhasedAxis SplitIntoPhases(const prim::WindowAxis& forward,
                           int64_t most_outputs) {
  const auto [first, taps] = forward.phases.front();
  const int64_t stride = forward.stride;
  PhasedAxis axis;
  axis.window.dilation = forward.dilation / std::gcd(forward.dilation, stride);
  axis.window.phases.resize(std::min(stride, most_outputs));
  std::vector<std::vector<int32_t>> members(axis.window.phases.size());
  for (int64_t k = taps - 1; k >= 0; --k) {
    const int64_t reach = first + k * forward.dilation;
    const int64_t strides = FloorDiv(reach, stride);
    const int64_t p = reach - strides * stride;
    if (p >= most_outputs) continue;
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
  const Shape s = filter.shape().numbers();
  return filter.Reshape({s[0], s[1], groups, s[2] / groups, s[3]})
      .Transpose({0, 1, 3, 2, 4})
      .Reshape({s[0], s[1], s[2] / groups, groups * s[3]});
}

Term HwioFilter(const Call& call) {
  return Relayout(call.operand(1), call.attributes.String("filterLayout"),
                  "hwio");
}

Term Convolve(const Call& call, Term x, Term filter, const Window& window,
              const Dims& shape) {
  return x.Sibling(
      x.builder().Add(prim::Conv{window, call.attributes.Int("groups")},
                      {x.id(), filter.id()}, {SumType(x.data_type()), shape}));
}

Term AddBias(const Call& call, Term sums) {
  const std::optional<Term> bias = call.option(2);
  return bias ? sums + bias->Cast(sums.data_type()) : sums;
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

// The same for all positions, in each call, in the graph of `x`.
Term TapsInside(Term x, const prim::WindowAxis& axis, const Dim& padding,
                const Dim& extent, const Dim& positions) {
  const Term position = x.Iota({positions}, 0, DataType::kInt64);
  const Term starts = position * axis.stride - position.Size(padding);
  const auto taps_within = [&](Term room) {
    room = Max(room, 0);
    if (axis.dilation > 1) room = (room + (axis.dilation - 1)) / axis.dilation;
    return Min(room, axis.max_taps());
  };
  return taps_within(starts.Size(extent) - starts) - taps_within(0 - starts);
}

// An open window is the whole of its axis. It is left to a reduction.
bool IsOpenWindow(const Call& call, size_t axis) {
  return !call.attributes.Sizes("windowDimensions")[axis].is_number();
}

prim::WindowAxis PoolAxis(const Call& call, size_t axis) {
  if (IsOpenWindow(call, axis)) return prim::PointAxis();
  return SlidingAxis(call, axis,
                     call.attributes.Sizes("windowDimensions")[axis].number());
}

Term Pool(const Call& call, prim::Opcode combine, Term x, const Dims& shape) {
  const Window window = {PoolAxis(call, 0), PoolAxis(call, 1)};
  const auto is_whole = [&](int axis) {
    const Dim& extent = x.shape()[axis + 1];
    return IsOpenWindow(call, axis) ||
           (shape[axis + 1] == 1 && extent.is_number() &&
            OpenPadding(call, axis) == 0 &&
            TapsInside(window[axis], 0, extent.number()) == extent);
  };
  if (is_whole(0) && is_whole(1)) return x.Reduce(combine, {1, 2});
  for (const int axis : {0, 1}) {
    if (IsOpenWindow(call, axis)) x = x.Reduce(combine, {axis + 1});
  }
  return AddOpenPadding(call, x, IdentityOf(combine, x.data_type()))
      .Then(prim::Pool{combine, window}, shape);
}

// What each position along an axis of the result is an average of: a scalar
// where all agree. An empty window counts as 1, which makes its average 0.
Term TabulateCounts(Term x, const prim::WindowAxis& window, int64_t extent,
                    int64_t positions) {
  const auto count = [&](int64_t position) {
    return std::max<int64_t>(TapsInside(window, position, extent), 1);
  };
  const int64_t taps = window.max_taps();
  const bool all_inside = count(0) == taps && count(positions - 1) == taps;
  int64_t alike = all_inside ? positions : 1;
  while (alike < positions && count(alike) == count(0)) ++alike;
  if (alike == positions) return x.Scalar(count(0));

  std::vector<float> counts(positions);
  for (int64_t i = 0; i < positions; ++i) {
    counts[i] = static_cast<float>(count(i));
  }
  return x.Table(std::move(counts)).Cast(x.data_type());
}

// The same, in each call.
Term ComputeCounts(Term x, const prim::WindowAxis& window, const Dim& padding,
                   const Dim& extent, const Dim& positions) {
  if (padding == 0 && IsAtLeast(extent, ReachOf(window, positions)))
    return x.Scalar(window.max_taps());
  return Max(TapsInside(x, window, padding, extent, positions), 1)
      .Cast(x.data_type());
}

Term Counts(const Call& call, const Images& images, int axis) {
  const Term x = images.input;
  const Dim& extent = x.shape()[axis + 1];
  if (IsOpenWindow(call, axis)) return x.Size(extent);
  const prim::WindowAxis window = PoolAxis(call, axis);
  const Dim padding = PaddingBefore(call, axis);
  const Dim& positions = images.result_shape[axis + 1];
  const Term counts =
      Dims{padding, extent, positions}.is_fixed()
          ? TabulateCounts(x, window, extent.number(), positions.number())
          : ComputeCounts(x, window, padding, extent, positions);
  if (counts.rank() == 0) return counts;
  Dims shape(x.rank(), Dim(1));
  shape[axis + 1] = positions;
  return counts.BroadcastAlong({axis + 1}, shape);
}

}  // namespace

Term Conv2d(const Call& call) {
  const Images images(call, "inputLayout");
  const Term filter = HwioFilter(call);
  const Window window = {SlidingAxis(call, 0, filter.shape()[0].number()),
                         SlidingAxis(call, 1, filter.shape()[1].number())};
  const Term x = AddOpenPadding(call, images.input, 0);
  return images.Restore(
      AddBias(call, Convolve(call, x, filter, window, images.result_shape)));
}

Term ConvTranspose2d(const Call& call) {
  const Images images(call, "inputLayout");
  Term filter =
      RegroupTransposedFilter(HwioFilter(call), call.attributes.Int("groups"));
  Window window;
  Dims uncropped = images.result_shape;
  for (const int axis : {0, 1}) {
    uncropped[axis + 1] += OpenPadding(call, axis);
    PhasedAxis phased =
        SplitIntoPhases(SlidingAxis(call, axis, filter.shape()[axis].number()),
                        UpperBound(uncropped[axis + 1]));
    if (phased.taps.empty()) {  // The padding crops all that the input reaches.
      return images.Restore(
          AddBias(call, filter.Scalar(0).Broadcast(images.result_shape)));
    }
    window[axis] = std::move(phased.window);
    filter = filter.Take(filter.Table(std::move(phased.taps)), axis);
  }
  Term sums =
      AddBias(call, Convolve(call, images.input, filter, window, uncropped));
  for (const int axis : {0, 1}) {
    if (const Dim crop = OpenPadding(call, axis); crop != 0)
      sums = sums.Slice(axis + 1, crop, images.result_shape[axis + 1]);
  }
  return images.Restore(sums);
}

Term AveragePool2d(const Call& call) {
  const Images images(call, "layout");
  const Term sums = Pool(call, kAdd, images.input, images.result_shape);
  const Term counts = Counts(call, images, 0) * Counts(call, images, 1);
  return images.Restore(sums * (1 / counts));
}

Term L2Pool2d(const Call& call) {
  const Images images(call, "layout");
  return images.Restore(Apply(
      kSqrt,
      Pool(call, kAdd, images.input * images.input, images.result_shape)));
}

Term MaxPool2d(const Call& call) {
  const Images images(call, "layout");
  const Dims& shape = images.result_shape;
  Term y = Pool(call, kMax, images.input, shape);
  for (const int axis : {0, 1}) {
    const Dim& extent = images.input.shape()[axis + 1];
    if (call.attributes.Bool("emptyIsLowest") || IsOpenWindow(call, axis) ||
        !MayBeAllPadding(call.attributes, axis, extent)) {
      continue;
    }
    const Term taps =
        TapsInside(y, PoolAxis(call, axis), PaddingBefore(call, axis), extent,
                   shape[axis + 1]);
    y = Select(Less(0, taps).BroadcastAlong({axis + 1}, y.shape()), y,
               y.Scalar(0));
  }
  return images.Restore(y);
}

}  // namespace weldnn::decompose
