// Loops over the elements of a tensor. Which axes merge into one loop, which
// one the lanes run along, and whether to transpose in tiles all follow from
// probing what the loop's body would access.

#ifndef WELDNN_CODEGEN_EVALUATION_WALK_H_
#define WELDNN_CODEGEN_EVALUATION_WALK_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/evaluation/evaluator.h"
#include "codegen/evaluation/probe.h"

namespace weldnn::codegen {

// An element is named by its row-major number, `flat`.
using Prober = absl::FunctionRef<std::vector<Access>(const Index& flat)>;

struct Walk {
  struct Axis {
    Dim extent;
    Dim stride;  // In `flat`.
    bool reduced = false;
  };
  std::vector<Axis> axes;  // At least one.
  int lane_axis = 0;
  int tile_axis = -1;  // With lane_axis it spans squares that are transposed.
};

struct WalkOptions {
  std::vector<int> reduced_axes;
  // The nodes that the body evaluates, if the walk covers them whole. Reshapes
  // beneath them may split an axis.
  std::vector<prim::Id> roots;
  bool may_transpose = false;
};

Walk PlanWalk(Evaluator& evaluator, const Dims& shape,
              const WalkOptions& options, Prober probe);

// Whether a result of `type` is so large that it is better stored past the
// caches, and not read before it is written.
bool IsWorthStreaming(const Walk& walk, const ValueType& type);

// Calls `body` with vectors that cover the walk. If `shared`, it is spread over
// the kernel's tasks. A walk that transposes may visit an element twice.
void ForEachVector(Evaluator& evaluator, const Walk& walk, bool shared,
                   Prober probe,
                   absl::FunctionRef<void(const Index& flat)> body);

// Computes the box of node `id` that starts at `origin` into `memory`, which is
// addressed by the node's own positions.
void StageBox(Evaluator& evaluator, prim::Id id, const Position& origin,
              const Dims& box, Memory& memory);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_WALK_H_
