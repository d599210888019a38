// Estimates the cycles that a conv or matmul takes, at one size, when it is cut
// into tasks in one way.

#ifndef WELDNN_PASSES_SCHEDULE_TASK_CYCLES_H_
#define WELDNN_PASSES_SCHEDULE_TASK_CYCLES_H_

#include <cstdint>

#include "graph/prim/graph.h"
#include "graph/prim/target.h"
#include "passes/schedule/tile_cycles.h"

namespace weldnn::passes {

// The part of a prim::Tiling that is searched for, in numbers.
struct Cut {
  int rows = 0;
  int64_t band_lines = 0;
  int64_t block_panels = 0;
  int64_t depth_parts = 1;
};

class Estimator {
 public:
  // At the hints, but for the fewest batches: more only add tasks.
  Estimator(const prim::Graph& body, const prim::Node& node, int64_t panel,
            bool staged, const Target& target, int threads);
  // The same kernel in a call of another size.
  Estimator Resized(int64_t lines, int64_t line_rows) const;

  const Work& work() const { return work_; }
  bool widens_weights() const { return widens_weights_; }
  int64_t Panels() const;
  double BlockBytes(const Cut& cut) const;
  // Until the last thread is done.
  double Cycles(const Cut& cut) const;
  // Whether its scratch, and what it reads again, stay within bounds.
  bool Fits(const Cut& cut) const;

 private:
  // What a task reads again for every panel.
  double BandBytes(int64_t lines) const {
    return first_line_bytes_ + next_line_bytes_ * (lines - 1);
  }

  Work work_;
  const int64_t panel_;
  const bool staged_;
  const bool widens_weights_;
  const Target& target_;
  const int threads_;
  double first_line_bytes_;
  double next_line_bytes_;
};

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_SCHEDULE_TASK_CYCLES_H_
