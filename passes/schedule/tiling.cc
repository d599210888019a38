#include "passes/schedule/tiling.h"

#include <algorithm>
#include <limits>

#include "base/arithmetic.h"
#include "graph/prim/views.h"
#include "passes/schedule/cost_model.h"

namespace weldnn::passes {
namespace {

using prim::Contraction;

constexpr double kNever = std::numeric_limits<double>::infinity();
// Each row of a tile may need a register for its address.
constexpr int kMaxRows = 8;
constexpr int kMaxVectors = 8;
// Widening needs registers for words, scales and zero points.
constexpr int kMaxWidenedVectors = 4;
// Bounds the scratch, where the estimate would trade it for weight traffic.
constexpr double kMaxBandInL2s = 1.5;
constexpr double kMaxSumsInL2s = 0.5;
constexpr double kMaxStagedLineInL2s = 2;

// The sums, one register for each vector of weights, and one for the input. A
// single row reads its weights straight from memory.
int MaxRows(int64_t vectors, const Target& target) {
  const int64_t free =
      target.vector_registers - vectors - (target.has_fma ? 1 : 2);
  return static_cast<int>(std::clamp<int64_t>(free / vectors, 1, kMaxRows));
}

// One step of a tile along the depth.
double StepCycles(int rows, int64_t vectors) {
  const auto loads = static_cast<double>(rows + vectors);
  return std::max({cost::kFmaCycles * rows * vectors, cost::kLoadCycles * loads,
                   cost::kFmaLatencyCycles}) +
         cost::kExposedLoadCycles * loads +
         cost::kExposedWeightLoadCycles * vectors;
}

// Of one row tile across one group's columns.
double PassCycles(const Contraction& work, int rows, int64_t panel,
                  const Target& target) {
  const auto tile = [&](int64_t width) {
    const int64_t vectors = CeilDiv(width, target.lanes);
    return width == 0 ? 0
                      : work.depth * StepCycles(rows, vectors) +
                            cost::kSumStoreCycles * rows * vectors +
                            cost::kTileSetupCycles;
  };
  const int64_t whole = work.columns / panel;
  // Winograd has no narrower tile.
  const int64_t tail = work.points > 1 ? RoundUp(work.columns % panel, panel)
                                       : work.columns % panel;
  return work.points * (whole * tile(panel) + tile(tail));
}

double PanelCycles(const Contraction& work, int64_t panel,
                   const Target& target) {
  double least = kNever;
  for (int rows = 1; rows <= MaxRows(panel / target.lanes, target); ++rows) {
    least = std::min(least, CeilDiv(work.rows(), rows) *
                                PassCycles(work, rows, panel, target));
  }
  return least * work.batches * work.phases * work.groups;
}

// Estimates schedules for one kernel.
class Estimator {
 public:
  Estimator(const prim::Graph& body, const prim::Node& node,
            const Target& target, int threads)
      : body_(body),
        node_(node),
        target_(target),
        threads_(threads),
        work_(ContractionOf(body, node)) {}

  bool WidensWeights() const {
    return work_.packed &&
           !body_[SkipViews(body_, node_.operands[1])].Is<prim::Input>();
  }

  int64_t Panels(const prim::Tiling& tiling) const {
    return work_.groups * CeilDiv(work_.columns, tiling.panel);
  }

  int64_t Tasks(const prim::Tiling& tiling) const {
    return work_.batches * work_.phases *
           CeilDiv(work_.lines, tiling.band_lines) *
           CeilDiv(Panels(tiling), tiling.block_panels);
  }

  // What a task reads again for every panel.
  double BandBytes(int64_t lines) const {
    return cost::kFloatBytes *
           static_cast<double>(
               work_.points > 1 ? work_.points * lines * work_.depth
                                : ElementCount(InputBox(body_, node_, lines)));
  }

  double BlockBytes(const prim::Tiling& tiling) const {
    return static_cast<double>(cost::kFloatBytes) * work_.points * work_.depth *
           tiling.panel * tiling.block_panels;
  }

  // Until the last thread is done.
  double Cycles(const prim::Tiling& tiling) const {
    const auto passes = [&](int64_t lines) {
      return CeilDiv(lines * work_.line_rows, tiling.rows);
    };
    const int64_t bands = CeilDiv(work_.lines, tiling.band_lines);
    const int64_t all_passes =
        work_.lines / tiling.band_lines * passes(tiling.band_lines) +
        passes(work_.lines % tiling.band_lines);
    const double mean_passes = static_cast<double>(all_passes) / bands;
    const double pause =
        cost::kSumPauseCycles * tiling.rows * tiling.panel / target_.lanes;
    const double pass = PassCycles(work_, tiling.rows, tiling.panel, target_) *
                            work_.groups * tiling.block_panels /
                            Panels(tiling) +
                        (tiling.depth_parts - 1) * pause * tiling.block_panels;

    // Traffic that the tiles' own work does not hide.
    const double band = BandBytes(tiling.band_lines);
    const double block = BlockBytes(tiling);
    const double spilled =
        std::max(0.0, 1 - cost::kKeptBandInL2s * target_.l2_bytes *
                              tiling.depth_parts / band);
    const double prepared_per_cycle =
        work_.points > 1 ? cost::kWinogradBytesPerCycle
        : tiling.staged  ? cost::kStagedBytesPerCycle
                         : cost::kInPlaceBytesPerCycle;
    const double prepare = band / prepared_per_cycle;
    const double traffic =
        prepare +
        (WidensWeights() ? cost::kWideningFactor : 1) * block /
            cost::kExposedBytesPerCycle +
        spilled * band * tiling.block_panels / cost::kExposedBytesPerCycle +
        cost::kTaskSetupCycles;

    // Few passes cannot outrun weights that come from memory.
    const bool is_far = block * Panels(tiling) / tiling.block_panels >
                        cost::kFarWeightsInL2s * target_.l2_bytes;
    const double least = is_far ? block / kMemoryBytesPerCycle : 0;

    const double mean = std::max(mean_passes * pass, least) + traffic;
    const int64_t tasks = Tasks(tiling);
    if (threads_ == 1) return mean * tasks;
    // Few long tasks leave nothing to even out with.
    const double longest =
        std::max(passes(tiling.band_lines) * pass, least) + traffic;
    return mean * (CeilDiv(tasks, threads_) - 1) +
           cost::kLatenessFactor * longest;
  }

  // Whether its scratch, and what it reads again, stay within bounds.
  bool Fits(const prim::Tiling& tiling) const {
    const int64_t sums = tiling.depth_parts == 1
                             ? 0
                             : cost::kFloatBytes * tiling.band_lines *
                                   tiling.block_panels * tiling.panel;
    return sums <= kMaxSumsInL2s * target_.l2_bytes &&
           BandBytes(tiling.band_lines) / tiling.depth_parts <=
               kMaxBandInL2s * target_.l2_bytes;
  }

  std::vector<int64_t> DepthParts(bool staged) const {
    constexpr int64_t kMinDepth = 384;
    constexpr int64_t kMaxParts = 32;
    std::vector<int64_t> counts = {1};
    if (staged || !work_.packed || WidensWeights() || node_.Is<prim::Conv>())
      return counts;
    for (int64_t parts = 2;
         parts <= std::min(kMaxParts, work_.depth / kMinDepth); ++parts) {
      if (work_.depth % parts == 0) counts.push_back(parts);
    }
    return counts;
  }

 private:
  const prim::Graph& body_;
  const prim::Node& node_;
  const Target& target_;
  const int threads_;
  const Contraction work_;
};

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

}  // namespace

int64_t ChoosePanel(const Contraction& work, const Target& target,
                    bool widens_weights) {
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

double ComputeCycles(const Contraction& work, const Target& target) {
  return PanelCycles(work, ChoosePanel(work, target), target);
}

bool CanStage(const prim::Graph& graph, const prim::Node& node,
              const Target& target) {
  return ContractionOf(graph, node).points > 1 ||
         cost::kFloatBytes * ElementCount(InputBox(graph, node, 1)) <=
             kMaxStagedLineInL2s * target.l2_bytes;
}

prim::Schedule ScheduleContraction(const prim::Graph& body,
                                   const prim::Node& node, bool staged,
                                   const Target& target, int threads) {
  const Contraction work = ContractionOf(body, node);
  const Estimator estimator(body, node, target, threads);
  prim::Tiling tiling{.staged = staged};
  tiling.panel = node.Is<prim::Conv>() ? node.As<prim::Conv>()->panel
                                       : node.As<prim::MatMul>()->panel;
  if (!work.packed) tiling.panel = ChoosePanel(work, target);

  const std::vector<int64_t> depth_parts = estimator.DepthParts(staged);
  const std::vector<int64_t> blocks = PartSizes(estimator.Panels(tiling));

  prim::Tiling best;
  double least = kNever;
  const int most_rows = MaxRows(
      CeilDiv(
          std::min(tiling.panel,
                   RoundUp(work.columns, work.points > 1 ? tiling.panel : 1)),
          target.lanes),
      target);
  for (tiling.rows =
           static_cast<int>(std::min<int64_t>(most_rows, work.rows()));
       tiling.rows > 0; --tiling.rows) {
    // Where lines are single rows, bands hold whole tiles.
    const int64_t unit = work.line_rows == 1 ? tiling.rows : 1;
    for (int64_t units : PartSizes(CeilDiv(work.lines, unit))) {
      tiling.band_lines = std::min(units * unit, work.lines);
      if (tiling.band_lines * work.line_rows < tiling.rows) break;
      for (int64_t parts : depth_parts) {
        tiling.depth_parts = parts;
        for (int64_t panels : blocks) {
          tiling.block_panels = panels;
          // The smallest band must do, whatever its size.
          if ((units > 1 || parts > 1) && !estimator.Fits(tiling)) continue;
          if (const double cycles = estimator.Cycles(tiling); cycles < least) {
            least = cycles;
            best = tiling;
          }
        }
      }
    }
  }
  best.staged_weights =
      estimator.WidensWeights() && best.band_lines * work.line_rows > best.rows;
  // Weights that stay near can be read again for every tile, and the result is
  // then written in order.
  best.rows_outermost =
      work.points == 1 && !best.staged_weights && best.depth_parts == 1 &&
      estimator.BlockBytes(best) <= cost::kNearWeightsInL2s * target.l2_bytes;
  return {work.points > 1 ? prim::Form::kWinograd : prim::Form::kTiled,
          estimator.Tasks(best), threads > 1, best};
}

prim::Schedule ScheduleAttention(const prim::Graph& body,
                                 const prim::Node& node, const Target& target,
                                 int threads) {
  const prim::Node& scores = *std::ranges::find_if(
      body.nodes, [](const prim::Node& x) { return x.Is<prim::Scores>(); });
  const Contraction last = ContractionOf(body, node);
  prim::Tiling best;
  double least = kNever;
  for (int64_t vectors = 1; vectors <= kMaxVectors; ++vectors) {
    const int64_t panel = vectors * target.lanes;
    for (int rows = 1;
         rows <= std::min<int64_t>(MaxRows(vectors, target), last.lines);
         ++rows) {
      double cycles = 0;
      for (Contraction work : {ContractionOf(body, scores), last}) {
        // A last panel steps back.
        if (work.columns > panel) work.columns = RoundUp(work.columns, panel);
        cycles +=
            CeilDiv(work.lines, rows) * PassCycles(work, rows, panel, target);
      }
      if (cycles < least) {
        least = cycles;
        best = {.rows = rows, .panel = panel};
      }
    }
  }
  // Each thread that takes a part of a head stages its keys and values.
  constexpr int64_t kTasksPerThread = 4;
  const int64_t bands =
      threads == 1 ? 1 : CeilDiv(kTasksPerThread * threads, last.batches);
  best.band_lines = RoundUp(CeilDiv(last.lines, bands), best.rows);
  return {prim::Form::kAttention,
          last.batches * CeilDiv(last.lines, best.band_lines), threads > 1,
          best};
}

}  // namespace weldnn::passes
