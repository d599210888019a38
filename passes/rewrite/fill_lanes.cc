#include "passes/rewrite/fill_lanes.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <vector>

#include "base/arithmetic.h"
#include "graph/prim/contraction.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;
using prim::WindowAxis;

// A step of a tile, for each of its rows. One vector wide, it waits for loads.
double StepCycles(int64_t columns, int lanes) {
  return std::max(0.65, 0.5 * static_cast<double>(CeilDiv(columns, lanes)));
}
// Storing one product of a tap, and loading it lane by lane.
constexpr double kTermCycles = 2;
// Another form must be well ahead to pay for a further kernel.
constexpr double kMargin = 1.15;
// More keep their epilogue, and fill at least half of any vector.
constexpr int64_t kMostOutputs = 7;
constexpr int64_t kMostTerms = 49;
constexpr int64_t kMostTaps = 1 << 12;

// One axis of a conv, each of whose windows gives `count` neighbouring results.
struct Bundle {
  WindowAxis window;
  int64_t count = 1;
  int64_t skipped = 0;  // The first results, which are not wanted.
  // The filter's tap for each new tap and each result. Beyond its end are
  // zeros.
  std::vector<int32_t> taps;
};

Bundle Neighbours(const WindowAxis& axis, int64_t count) {
  const auto [first, taps] = axis.phases[0];
  Bundle bundle = {axis, count};
  bundle.window.stride *= count;
  bundle.window.phases[0].taps += (count - 1) * axis.stride;
  for (int64_t tap = 0; tap < bundle.window.phases[0].taps; ++tap) {
    for (int64_t i = 0; i < count; ++i) {
      const int64_t own = tap - i * axis.stride;
      bundle.taps.push_back(
          static_cast<int32_t>(own >= 0 && own < taps ? own : taps));
    }
  }
  return bundle;
}

// Later phases end one input further on, and so belong to the next window.
std::optional<Bundle> Phases(const WindowAxis& axis) {
  const int64_t count = axis.phase_count();
  if (count == 1) return Neighbours(axis, 1);
  const auto end_of = [&](int64_t p) {
    return axis.phases[p].first + axis.phases[p].taps;
  };
  int64_t early = 0;
  while (early < count && end_of(early) == end_of(0)) ++early;
  for (int64_t p = 0; p < count; ++p) {
    if (axis.phases[p].taps == 0 || (p >= early && end_of(p) != end_of(0) + 1))
      return std::nullopt;
  }
  if (axis.dilation > 1) return std::nullopt;
  const int64_t most = axis.max_taps();
  Bundle bundle = {
      {.phases = {{end_of(0) - most, most}}}, count, count - early};
  for (int64_t tap = 0; tap < most; ++tap) {
    for (int64_t i = 0; i < count; ++i) {
      const int64_t p = (early + i) % count;
      const int64_t own = tap - (most - axis.phases[p].taps);
      bundle.taps.push_back(
          static_cast<int32_t>(own >= 0 ? p * most + own : count * most));
    }
  }
  return bundle;
}

class ConvFiller {
 public:
  ConvFiller(prim::Builder& b, int lanes) : b_(b), lanes_(lanes) {}

  std::optional<Id> Fill(const prim::Node& node) {
    const auto& [y, x] = node.As<prim::Conv>()->window;
    const int64_t columns = node.shape()[3].number();
    if (y.phase_count() * x.phase_count() > 1) {
      const std::optional<Bundle> down = Phases(y);
      const std::optional<Bundle> across = Phases(x);
      if (!down || !across) return std::nullopt;
      return Bundled(node, {*down, *across}, /*goes_on=*/true);
    }
    if (columns >= 2 * lanes_) return std::nullopt;
    const double channels =
        static_cast<double>(b_.shape(node.operands[0])[3].number());
    const int64_t taps = y.max_taps() * x.max_taps();
    double least = channels * taps * StepCycles(columns, lanes_) / kMargin;
    int64_t best = 1;
    for (const int64_t count : {lanes_ / columns, 2 * lanes_ / columns}) {
      if (count < 2) continue;
      const double cycles = channels * y.max_taps() *
                            (x.max_taps() + (count - 1) * x.stride) *
                            StepCycles(count * columns, lanes_) / count;
      if (x.dilation == 1 && x.stride < x.max_taps() && cycles < least) {
        least = cycles;
        best = count;
      }
    }
    const double growth = static_cast<double>(y.stride) * x.stride;
    if (taps > 1 && taps <= kMostTerms &&
        growth * channels * StepCycles(taps * columns, lanes_) +
                kTermCycles * taps * columns <
            least)
      return SumOfTaps(node);
    if (best == 1) return std::nullopt;
    return Bundled(node, {Neighbours(y, 1), Neighbours(x, best)},
                   /*goes_on=*/false);
  }

 private:
  Id Bundled(const prim::Node& node, const std::array<Bundle, 2>& bundles,
             bool goes_on) {
    const auto& [y, x] = bundles;
    const Dims& shape = node.shape();
    const Dim channels = b_.shape(node.operands[0])[3];
    Id filter = b_.Pad(node.operands[1], Dims(4), {1, 1, 0, 0});
    for (const int axis : {0, 1})
      filter = b_.Take(filter, b_.Table(bundles[axis].taps), axis);
    const int64_t height = y.window.max_taps();
    const int64_t width = x.window.max_taps();
    const Dim columns = y.count * x.count * shape[3];
    filter = b_.Reshape(
        b_.Transpose(b_.Reshape(filter, {height, y.count, width, x.count,
                                         channels, shape[3]}),
                     {0, 2, 4, 1, 3, 5}),
        {height, width, channels, columns});
    const Dim down = CeilDiv(shape[1] + y.skipped, y.count);
    const Dim across = CeilDiv(shape[2] + x.skipped, x.count);
    Id result =
        b_.Add(prim::Conv{{y.window, x.window}}, {node.operands[0], filter},
               {node.type.data_type, {shape[0], down, across, columns}});
    if (goes_on) result = Fill(b_[result]).value_or(result);
    if (y.count > 1 && across != 1) {
      result = b_.Transpose(b_.Reshape(result, {shape[0], down, across, y.count,
                                                x.count * shape[3]}),
                            {0, 1, 3, 2, 4});
    }
    result = b_.Reshape(result,
                        {shape[0], down * y.count, across * x.count, shape[3]});
    return b_.Slice(b_.Slice(result, 1, y.skipped, shape[1]), 2, x.skipped,
                    shape[2]);
  }

  Id SumOfTaps(const prim::Node& node) {
    const auto& [y, x] = node.As<prim::Conv>()->window;
    const Dims& shape = node.shape();
    const int64_t taps = y.max_taps() * x.max_taps();
    const Id filter =
        b_.Reshape(b_.Transpose(node.operands[1], {2, 0, 1, 3}),
                   {1, 1, b_.shape(node.operands[0])[3], taps * shape[3]});
    const WindowAxis point = prim::PointAxis();
    Dims pixels = b_.shape(node.operands[0]);
    pixels[3] = taps * shape[3];
    const Dims before = {0, std::max<int64_t>(-y.first(), 0),
                         std::max<int64_t>(-x.first(), 0), 0};
    const Dims after = {0, Max(y.first() + ReachOf(y, shape[1]) - pixels[1], 0),
                        Max(x.first() + ReachOf(x, shape[2]) - pixels[2], 0),
                        0};
    const Id terms =
        b_.Pad(b_.Add(prim::Conv{{point, point}}, {node.operands[0], filter},
                      {node.type.data_type, pixels}),
               before, after);
    Id sum = 0;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const Id term = b_.View(
          terms,
          {.axes = {{0}, {1, y.stride}, {2, x.stride}, {3}},
           .origin = {0,
                      before[1] + y.first() + tap / x.max_taps() * y.dilation,
                      before[2] + x.first() + tap % x.max_taps() * x.dilation,
                      tap * shape[3]}},
          shape);
      sum = tap == 0 ? term : b_.Apply(Opcode::kAdd, {sum, term});
    }
    return sum;
  }

  prim::Builder& b_;
  const int lanes_;
};

Id AlongTheDepth(prim::Builder& b, const prim::Node& matmul) {
  Dims rows = b.shape(matmul.operands[0]);
  const int rank = static_cast<int>(rows.size());
  rows.insert(rows.end() - 1, matmul.shape().back());
  const auto spread = [&](Id x, int last_but_one, int last) {
    std::vector<int> axes(b.rank(x) - 2);
    std::iota(axes.begin(), axes.end(), 0);
    axes.insert(axes.end(), {last_but_one, last});
    return b.BroadcastAlong(x, axes, rows);
  };
  const Id products =
      b.Apply(Opcode::kMul, {spread(matmul.operands[0], rank - 2, rank),
                             spread(matmul.operands[1], rank, rank - 1)});
  return b.Reshape(b.Reduce(Opcode::kAdd, products, {rank}), matmul.shape());
}

}  // namespace

prim::Graph FillConvLanes(const prim::Graph& graph, int lanes) {
  const std::vector<Kind> kinds = Classify(graph);
  return Rewrite(graph,
                 [&](prim::Builder& b, const prim::Node& node,
                     Id id) -> std::optional<Id> {
                   const auto* conv = node.As<prim::Conv>();
                   if (conv == nullptr || conv->groups > 1 ||
                       node.type.data_type != DataType::kFloat32 ||
                       kinds[graph[id].operands[1]] != Kind::kConstant)
                     return std::nullopt;
                   const Dims& filter = b.shape(node.operands[1]);
                   if (!IsAtMost(filter[0] * filter[1], kMostTaps) ||
                       !IsAtMost(filter[3], kMostOutputs))
                     return std::nullopt;
                   return ConvFiller(b, lanes).Fill(node);
                 });
}

prim::Graph FillMatMulLanes(const prim::Graph& graph, int lanes) {
  constexpr int64_t kMostColumns = 2;
  return Rewrite(graph,
                 [&](prim::Builder& b, const prim::Node& node,
                     Id id) -> std::optional<Id> {
                   if (!node.Is<prim::MatMul>() ||
                       node.type.data_type != DataType::kFloat32 ||
                       node.type.rank() == kMaxRank)
                     return std::nullopt;
                   const prim::Contraction work =
                       ContractionOf(graph, graph[id]);
                   if (!IsAtMost(work.columns, kMostColumns) ||
                       Hint(work.depth) < 4 * lanes ||
                       !HasContiguousRows(graph, graph[id].operands[0]))
                     return std::nullopt;
                   return AlongTheDepth(b, node);
                 });
}

}  // namespace weldnn::passes
