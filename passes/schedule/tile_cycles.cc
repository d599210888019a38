#include "passes/schedule/tile_cycles.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "passes/schedule/cost_model.h"

namespace weldnn::passes {
namespace {

// Each row of a tile may need a register for its address.
constexpr int kMaxRows = 8;

// One step of a tile along the depth.
double StepCycles(int rows, int64_t vectors) {
  const auto loads = static_cast<double>(rows + vectors);
  return std::max({cost::kFmaCycles * rows * vectors, cost::kLoadCycles * loads,
                   cost::kFmaLatencyCycles}) +
         cost::kExposedLoadCycles * loads +
         cost::kExposedWeightLoadCycles * vectors;
}

}  // namespace

Work Work::AtHints(const prim::Contraction& work) {
  // Hints may be sizes that no call can have.
  const auto count = [](const Dim& dim) {
    return std::clamp<int64_t>(Hint(dim), 1, kMaxTensorBytes);
  };
  return {count(work.batches),   work.phases, count(work.lines),
          count(work.line_rows), work.groups, count(work.columns),
          count(work.depth),     work.points, work.factors,
          work.block_steps};
}

// The sums, one register for each vector of weights, one for the input, and
// maybe one for a product. A single row reads its weights straight from memory.
// With blocks, the weights' words and their mask take registers too.
int MaxRows(int64_t vectors, const Target& target, const Work& work) {
  const DotInstruction* dot = work.factors.DotOn(target);
  const bool accumulates = dot == nullptr
                               ? target.has_fma
                               : dot->sums == DotInstruction::Sums::kAdded;
  int64_t free = target.vector_registers - vectors - (accumulates ? 1 : 2);
  if (work.block_steps > 0) free -= vectors + 1;
  // The V8 of Node 20 and 22 does all of a step's loads first, so there each
  // row's input takes a register. A tile that spills takes up to twice as long.
  const int64_t rows = target.instructions.architecture == kWasm
                           ? (free + 1) / (vectors + 1)
                           : free / vectors;
  return static_cast<int>(std::clamp<int64_t>(rows, 1, kMaxRows));
}

double PassCycles(const Work& work, int rows, int64_t panel,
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

double PanelCycles(const Work& work, int64_t panel, const Target& target) {
  double least = kNever;
  for (int rows = 1; rows <= MaxRows(panel / target.lanes, target, work);
       ++rows) {
    least = std::min(least, CeilDiv(work.rows(), rows) *
                                PassCycles(work, rows, panel, target));
  }
  return least * work.batches * work.phases * work.groups;
}

}  // namespace weldnn::passes
