#include "passes/schedule/tiling.h"

#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "passes/schedule/cost_model.h"
#include "passes/schedule/task_cycles.h"
#include "passes/schedule/tile_cycles.h"

namespace weldnn::passes {
namespace {

using prim::Contraction;

// Widening needs registers for words, scales and zero points.
constexpr int kMaxWidenedVectors = 4;
constexpr double kMaxStagedLineInL2s = 2;
// A band would be so low that it staged the same lines many times over.
constexpr double kMaxStagedWindowInL2s = 0.75;

// Sizes that cut `count` into nearly equal parts, from the whole down to 1.
std::vector<int64_t> PartSizes(int64_t count) {
  std::vector<int64_t> sizes;
  for (int64_t parts = 1; sizes.empty() || sizes.back() > 1;
       parts += 1 + parts / 16) {
    if (const int64_t size = CeilDiv(count, parts);
        sizes.empty() || size != sizes.back())
      sizes.push_back(size);
  }
  return sizes;
}

// What is tried for one kernel, beside its bands.
struct Choices {
  int most_rows;
  std::vector<int64_t> depth_parts = {1};
  std::vector<int64_t> blocks;

  // Calls `consider` with `cut` and each depth and block that fit. The
  // smallest band must do, whatever its size.
  template <typename F>
  void ForEach(const Estimator& estimator, Cut cut, bool is_smallest,
               F consider) const {
    for (int64_t parts : depth_parts) {
      cut.depth_parts = parts;
      for (int64_t panels : blocks) {
        cut.block_panels = panels;
        if ((is_smallest && parts == 1) || estimator.Fits(cut)) consider(cut);
      }
    }
  }
};

std::vector<int64_t> DepthParts(int64_t depth) {
  constexpr int64_t kMinDepth = 384;
  constexpr int64_t kMaxParts = 32;
  std::vector<int64_t> counts = {1};
  for (int64_t parts = 2; parts <= std::min(kMaxParts, depth / kMinDepth);
       ++parts) {
    if (depth % parts == 0) counts.push_back(parts);
  }
  return counts;
}

struct Choice {
  Cut cut;
  Dim band_lines;
};

Choice ChooseForFixedRows(const Estimator& estimator, const Choices& choices) {
  const Work& work = estimator.work();
  Cut best;
  double least = kNever;
  for (int rows =
           static_cast<int>(std::min<int64_t>(choices.most_rows, work.rows()));
       rows > 0; --rows) {
    // Where lines are single rows, bands hold whole tiles.
    const int64_t unit = work.line_rows == 1 ? rows : 1;
    for (int64_t units : PartSizes(CeilDiv(work.lines, unit))) {
      const int64_t lines = std::min(units * unit, work.lines);
      if (lines * work.line_rows < rows) break;
      choices.ForEach(estimator, {rows, lines}, units == 1, [&](Cut cut) {
        if (const double cycles = estimator.Cycles(cut); cycles < least) {
          least = cycles;
          best = cut;
        }
      });
    }
  }
  return {best, best.band_lines};
}

// How each call cuts its lines into even bands.
struct Banding {
  int64_t most_rows;  // Unless one line has more.
  int64_t multiple;   // Of which the number of bands is one.
  int64_t unit;       // Of which a band's lines are a multiple.

  Dim BandLines(const Dim& lines, const Dim& line_rows) const {
    const Dim most = Max(FloorDiv(most_rows, line_rows), 1);
    const Dim bands = RoundUp(CeilDiv(lines, most), multiple);
    return Min(Min(RoundUp(CeilDiv(lines, bands), unit), lines), most_rows);
  }
};

// The calls that an open kernel is tuned for: the hint, a quarter of it, and
// four times as much, or more if the hint is tiny.
std::vector<Estimator> LikelyCalls(const Estimator& hinted,
                                   const Contraction& open) {
  constexpr int64_t kManyRows = 256;
  const Work& work = hinted.work();
  const bool both = !open.lines.is_number() && !open.line_rows.is_number();
  const auto resized = [&](int64_t times, int64_t over) {
    const auto resize = [&](const Dim& dim, int64_t hint) {
      return dim.is_number()
                 ? hint
                 : std::min(CeilDiv(hint * times, over), UpperBound(dim));
    };
    return hinted.Resized(resize(open.lines, work.lines),
                          resize(open.line_rows, work.line_rows));
  };
  const int64_t step = both ? 2 : 4;
  int64_t times = step;
  while (work.rows() * times * (both ? times : 1) < kManyRows) times *= 2;
  return {hinted, resized(1, step), resized(times, 1)};
}

// The least sum of each likely call's cycles for one row.
Choice ChooseForOpenRows(const Estimator& hinted, const Contraction& open,
                         const Choices& choices, int threads) {
  const std::vector<Estimator> calls = LikelyCalls(hinted, open);
  const Estimator& largest = calls.back();
  Cut best;
  Banding best_banding = {};
  double least = kNever;
  const auto consider = [&](int rows, const Banding& banding) {
    std::vector<int64_t> lines;
    lines.reserve(calls.size());
    for (const Estimator& call : calls) {
      lines.push_back(
          banding.BandLines(call.work().lines, call.work().line_rows).number());
    }
    const int64_t most_lines =
        std::max<int64_t>(banding.most_rows / largest.work().line_rows, 1);
    const bool is_smallest = banding.most_rows == rows;
    choices.ForEach(largest, {rows, most_lines}, is_smallest, [&](Cut cut) {
      double cycles = 0;
      for (size_t i = 0; i < calls.size(); ++i) {
        cut.band_lines = lines[i];
        cycles += (i == 0 ? cost::kHintWeight : 1) * calls[i].Cycles(cut) /
                  calls[i].work().rows();
      }
      if (cycles >= least) return;
      least = cycles;
      best = cut;
      best_banding = banding;
    });
  };
  const int tallest = static_cast<int>(
      std::min<int64_t>(choices.most_rows, UpperBound(open.rows())));
  for (int rows = tallest; rows >= std::max(tallest - 1, 1); --rows) {
    // From the largest down, so that of equals the largest stays.
    for (int64_t tiles = CeilDiv(largest.work().rows(), rows); tiles > 0;
         tiles = tiles * 4 / 5) {
      for (int multiple = threads; multiple > 0; multiple /= 2)
        consider(rows,
                 {tiles * rows, multiple, open.line_rows == 1 ? rows : 1});
    }
  }
  return {best, best_banding.BandLines(open.lines, open.line_rows)};
}

// Each task goes through the depth once, a part that fits in L1 at a time.
prim::Schedule ScheduleStreaming(const Contraction& work, int most_rows,
                                 int64_t panel, int threads) {
  constexpr int64_t kPartDepth = 128;
  constexpr int64_t kMostRows = 128;
  const int rows =
      static_cast<int>(std::min<int64_t>(most_rows, UpperBound(work.lines)));
  const int64_t multiple = Hint(work.batches) < threads ? threads : 1;
  const Dim band_lines =
      Banding{RoundUp(kMostRows, rows), multiple, rows}.BandLines(work.lines,
                                                                  1);
  return {.form = prim::Form::kTiled,
          .tasks = work.batches * CeilDiv(work.lines, band_lines),
          .tiling = {.rows = rows,
                     .panel = panel,
                     .band_lines = band_lines,
                     .block_panels = CeilDiv(work.columns, panel),
                     .part_depth = kPartDepth}};
}

}  // namespace

int64_t ChoosePanel(const Contraction& contraction, const Target& target,
                    bool widens_weights) {
  const Work work = Work::AtHints(contraction);
  const int64_t vectors = widens_weights ? kMaxWidenedVectors : kMaxVectors;

  int64_t best = 0;
  double least = kNever;
  for (int64_t panel = target.lanes; panel <= vectors * target.lanes;
       panel += target.lanes) {
    const double cycles =
        PanelCycles(work, panel, target) *
        (work.columns % panel == 0 ? 1 : cost::kNarrowTailFactor);
    if (cycles < least) {
      least = cycles;
      best = panel;
    }
  }
  return best;
}

int64_t BlockPanel(const Target& target) { return 2 * target.lanes; }

double ComputeCycles(const Contraction& work, const Target& target) {
  return PanelCycles(Work::AtHints(work), ChoosePanel(work, target), target);
}

bool StreamsOperands(const prim::Graph& graph, const prim::Node& node) {
  constexpr int64_t kLeastDepth = 512;
  constexpr int64_t kMostSide = 512;
  if (!node.Is<prim::MatMul>() || node.type.data_type != DataType::kFloat32)
    return false;
  const Contraction work = ContractionOf(graph, node);
  return !work.packed && work.columns.is_number() &&
         work.columns.number() <= kMostSide && Hint(work.lines) <= kMostSide &&
         Hint(work.depth) >=
             std::max(kLeastDepth,
                      4 * std::max(Hint(work.lines), work.columns.number()));
}

bool CanStage(const prim::Graph& graph, const prim::Node& node,
              const Target& target) {
  if (StreamsOperands(graph, node)) return false;
  const bool overlaps =
      node.Is<prim::Conv>() && node.As<prim::Conv>()->window[0].reach() > 1;
  return ContractionOf(graph, node).points > 1 ||
         Hint(cost::kFloatBytes * Product(InputBox(graph, node, 1))) <=
             (overlaps ? kMaxStagedWindowInL2s : kMaxStagedLineInL2s) *
                 target.l2_bytes;
}

prim::Schedule ScheduleContraction(const prim::Graph& body,
                                   const prim::Node& node, bool staged,
                                   const Target& target, int threads) {
  const Contraction work = ContractionOf(body, node);
  const bool is_conv = node.Is<prim::Conv>();
  const int64_t panel = !work.packed ? ChoosePanel(work, target)
                        : is_conv    ? node.As<prim::Conv>()->panel
                                     : node.As<prim::MatMul>()->panel;
  const Estimator estimator(body, node, panel, staged, target, threads);
  const bool widens = estimator.widens_weights();
  const int64_t width =
      work.points > 1 ? panel : std::min(panel, UpperBound(work.columns));
  Choices choices = {.most_rows = MaxRows(CeilDiv(width, target.lanes), target,
                                          estimator.work()),
                     .blocks = PartSizes(estimator.Panels())};
  if (work.packed && !staged && !widens && !is_conv && work.block_steps == 0 &&
      work.depth.is_number() && work.columns.is_number()) {
    choices.depth_parts = DepthParts(work.depth.number());
  }
  if (StreamsOperands(body, node) && !staged)
    return ScheduleStreaming(work, choices.most_rows, panel, threads);
  const bool is_open = !work.rows().is_number();
  const auto [cut, band_lines] =
      is_open ? ChooseForOpenRows(estimator, work, choices, threads)
              : ChooseForFixedRows(estimator, choices);

  prim::Tiling tiling = {
      .rows = cut.rows,
      .panel = panel,
      .band_lines = band_lines,
      .block_panels = cut.block_panels,
      .part_depth =
          cut.depth_parts > 1 ? work.depth.number() / cut.depth_parts : 0,
      .staged = staged};
  tiling.staged_weights =
      widens && !IsAtMost(band_lines * work.line_rows, cut.rows);
  // Weights that stay near can be read again for every tile, and the result is
  // then written in order.
  tiling.rows_outermost =
      work.points == 1 && !tiling.staged_weights && cut.depth_parts == 1 &&
      estimator.BlockBytes(cut) <= cost::kNearWeightsInL2s * target.l2_bytes;
  // Its code is worth having where so few rows are likely, or one gains most.
  const int64_t few = widens || work.block_steps > 0 ? 1 : Hint(work.lines);
  if (is_open && !is_conv && LowerBound(work.lines) <= few && few < cut.rows)
    tiling.few_rows = static_cast<int>(few);
  const Dim blocks =
      CeilDiv(work.groups * CeilDiv(work.columns, panel), cut.block_panels);
  return {.form = work.points > 1 ? prim::Form::kWinograd : prim::Form::kTiled,
          .tasks = work.batches * work.phases *
                   CeilDiv(work.lines, band_lines) * blocks,
          .tiling = tiling};
}

}  // namespace weldnn::passes
