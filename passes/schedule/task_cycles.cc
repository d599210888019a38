#include "passes/schedule/task_cycles.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "graph/prim/contraction.h"
#include "graph/prim/views.h"
#include "passes/schedule/cost_model.h"

namespace weldnn::passes {
namespace {

// Bounds the scratch, where the estimate would trade it for weight traffic.
constexpr double kMaxBandInL2s = 1.5;
constexpr double kMaxSumsInL2s = 0.5;

}  // namespace

Estimator::Estimator(const prim::Graph& body, const prim::Node& node,
                     int64_t panel, bool staged, const Target& target,
                     int threads)
    : work_(Work::AtHints(ContractionOf(body, node))),
      panel_(panel),
      staged_(staged),
      widens_weights_(
          ContractionOf(body, node).packed &&
          !body[SkipViews(body, node.operands[1])].Is<prim::Input>()),
      target_(target),
      threads_(threads) {
  work_.batches =
      std::max<int64_t>(1, LowerBound(ContractionOf(body, node).batches));
  const auto bytes = [&](int64_t lines) {
    const int64_t elements =
        work_.points > 1 ? work_.points * lines * work_.groups * work_.depth
                         : Hint(Product(InputBox(body, node, lines))) /
                               work_.factors.per_word();
    return cost::kFloatBytes * std::max(1.0, static_cast<double>(elements));
  };
  first_line_bytes_ = bytes(1);
  next_line_bytes_ = bytes(2) - first_line_bytes_;
}

Estimator Estimator::Resized(int64_t lines, int64_t line_rows) const {
  Estimator resized = *this;
  resized.work_.lines = lines;
  resized.work_.line_rows = line_rows;
  const double widening = static_cast<double>(line_rows) / work_.line_rows;
  resized.first_line_bytes_ *= widening;
  resized.next_line_bytes_ *= widening;
  return resized;
}

int64_t Estimator::Panels() const {
  return work_.groups * CeilDiv(work_.columns, panel_);
}

double Estimator::BlockBytes(const Cut& cut) const {
  return static_cast<double>(cost::kFloatBytes) * work_.points * work_.depth *
         panel_ * cut.block_panels;
}

double Estimator::Cycles(const Cut& cut) const {
  const auto passes = [&](int64_t lines) {
    return CeilDiv(lines * work_.line_rows, cut.rows);
  };
  const int64_t bands = CeilDiv(work_.lines, cut.band_lines);
  const int64_t all_passes =
      work_.lines / cut.band_lines * passes(cut.band_lines) +
      passes(work_.lines % cut.band_lines);
  const double mean_passes = static_cast<double>(all_passes) / bands;
  const double pause =
      cost::kSumPauseCycles * cut.rows * panel_ / target_.lanes;
  const double pass = PassCycles(work_, cut.rows, panel_, target_) *
                          work_.groups * cut.block_panels / Panels() +
                      (cut.depth_parts - 1) * pause * cut.block_panels;

  // Traffic that the tiles' own work does not hide.
  const double band = BandBytes(cut.band_lines);
  const double block = BlockBytes(cut);
  const double spilled =
      std::max(0.0, 1 - cost::kKeptBandInL2s * target_.l2_bytes *
                            cut.depth_parts / band);
  const double prepared_per_cycle = work_.points > 1
                                        ? cost::kWinogradBytesPerCycle
                                    : staged_ ? cost::kStagedBytesPerCycle
                                              : cost::kInPlaceBytesPerCycle;
  const double prepare = band / prepared_per_cycle;
  const double traffic =
      prepare +
      (widens_weights_ ? cost::kWideningFactor : 1) * block /
          cost::kExposedBytesPerCycle +
      spilled * band * cut.block_panels / cost::kExposedBytesPerCycle +
      cost::kTaskSetupCycles;

  // Few passes cannot outrun weights that come from memory.
  const bool is_far = block * Panels() / cut.block_panels >
                      cost::kFarWeightsInL2s * target_.l2_bytes;
  const double least = is_far ? block / kMemoryBytesPerCycle : 0;

  const double mean = std::max(mean_passes * pass, least) + traffic;
  const int64_t tasks = work_.batches * work_.phases * bands *
                        CeilDiv(Panels(), cut.block_panels);
  if (threads_ == 1) return mean * tasks;
  // Few long tasks leave nothing to even out with.
  const double longest =
      std::max(passes(cut.band_lines) * pass, least) + traffic;
  return mean * (CeilDiv(tasks, threads_) - 1) +
         cost::kLatenessFactor * longest;
}

bool Estimator::Fits(const Cut& cut) const {
  const int64_t sums =
      cut.depth_parts == 1
          ? 0
          : cost::kFloatBytes * cut.band_lines * cut.block_panels * panel_;
  return sums <= kMaxSumsInL2s * target_.l2_bytes &&
         BandBytes(cut.band_lines) / cut.depth_parts <=
             kMaxBandInL2s * target_.l2_bytes;
}

}  // namespace weldnn::passes
