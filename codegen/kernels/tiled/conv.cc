#include "codegen/kernels/tiled/conv.h"

#include <optional>
#include <utility>

namespace weldnn::codegen::tiled {
namespace {

// The taps along an axis that bring any of the tile's windows an element that
// is not padding. It says all where the others are too few to look for.
std::pair<Index, Index> LiveTaps(const Layer& layer, const Rows& rows,
                                 const Phase& phase, int axis) {
  constexpr int64_t kMostPerBorder = 10;
  constexpr int64_t kFewestChannels = 16;
  const auto [before, after] = layer.conv->zeros[axis - 1];
  const Dims& input = layer.graph[layer.input].shape();
  const Dim extent = input[axis] - before - after;
  if (before < (axis == 1 ? 1 : layer.tiling.rows) ||
      Hint(extent) > kMostPerBorder * before ||
      input[3].number() / layer.work.groups < kFewestChannels)
    return {0, phase.taps};
  Indexer& indexer = layer.indexer;
  auto [first, last] =
      std::pair(rows.places.front().first, rows.places.back().first);
  if (axis == 2) {
    const Value one_line = Equal(indexer.Emit(first), indexer.Emit(last));
    const auto place = [&](const Index& own, const Dim& otherwise) {
      return indexer.Of(
          Select(one_line, indexer.Emit(own), indexer.Emit(otherwise)), 0,
          layer.work.line_rows - 1);
    };
    first = place(rows.places.front().second, 0);
    last = place(rows.places.back().second, layer.work.line_rows - 1);
  }
  return {phase.FirstTapFrom(last, before),
          phase.EndTapBefore(first, before + extent)};
}

}  // namespace

Values Convolve(Layer& layer, const Tile& tile) {
  const auto& [band, rows, group, panel, registers] = tile;
  Indexer& indexer = layer.indexer;
  const Phase& y = band.phases[0];
  const Phase& x = band.phases[1];
  const int64_t channels = layer.graph[layer.input].shape()[3].number() /
                           layer.work.groups / layer.work.factors.per_word();
  const Dim& width = layer.graph[layer.weights].shape()[2];
  const auto tap = [&](const Index& tap_y, const Index& tap_x,
                       const Values& sums) {
    const auto input = [&](int row, const Index& k) {
      const auto& [line, place] = rows.places[row];
      return layer.Input({band.batch, y.Source(line, tap_y),
                          x.Source(place, tap_x), group * channels + k});
    };
    const auto weight = [&](const Index& k, const Index& column) {
      return layer.Weights(
          {panel, y.FilterTap(tap_y), x.FilterTap(tap_x), k, column});
    };
    const Index first_k =
        (y.FilterTap(tap_y) * width + x.FilterTap(tap_x)) * channels;
    const auto prefetch = [&](const Index& k, int64_t count) {
      layer.Prefetch({panel, 0, 0, 0, 0}, rows, first_k + k, count);
    };
    return registers.Accumulate(indexer, sums, channels,
                                {input, weight, prefetch});
  };
  const auto [top, bottom] = LiveTaps(layer, rows, y, 1);
  const auto [left, right] = LiveTaps(layer, rows, x, 2);
  return indexer.For(
      top, bottom, registers.Zeros(layer.evaluator.emitter()),
      [&](const Index& tap_y, Values sums) {
        // With few channels a loop over the taps would be mostly overhead.
        constexpr int64_t kMaxUnrolledSteps = 12;
        const std::optional<int64_t> taps = right.AsConstant();
        if (!taps || left != 0 || *taps * channels > kMaxUnrolledSteps) {
          return indexer.For(left, right, sums,
                             [&](const Index& tap_x, const Values& running) {
                               return tap(tap_y, tap_x, running);
                             });
        }
        for (int64_t tap_x = 0; tap_x < *taps; ++tap_x)
          sums = tap(tap_y, tap_x, sums);
        return sums;
      });
}

}  // namespace weldnn::codegen::tiled
