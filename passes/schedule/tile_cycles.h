// Estimates the cycles that register tiles take, at one size of a contraction.

#ifndef WELDNN_PASSES_SCHEDULE_TILE_CYCLES_H_
#define WELDNN_PASSES_SCHEDULE_TILE_CYCLES_H_

#include <cstdint>
#include <limits>

#include "graph/prim/contraction.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

inline constexpr double kNever = std::numeric_limits<double>::infinity();
// Of a tile's width.
inline constexpr int kMaxVectors = 8;

// A prim::Contraction in numbers.
struct Work {
  static Work AtHints(const prim::Contraction& work);

  int64_t rows() const { return lines * line_rows; }

  int64_t batches;
  int64_t phases;
  int64_t lines;
  int64_t line_rows;
  int64_t groups;
  int64_t columns;
  int64_t depth;
  int64_t points;
  prim::Factors factors;
  int64_t block_steps;
};

// Of a tile that is so many vectors wide.
int MaxRows(int64_t vectors, const Target& target, const Work& work = {});
// Of one row tile across one group's columns.
double PassCycles(const Work& work, int rows, int64_t panel,
                  const Target& target);
// Of all the work, with the best tile of that width.
double PanelCycles(const Work& work, int64_t panel, const Target& target);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_SCHEDULE_TILE_CYCLES_H_
