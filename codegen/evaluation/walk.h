// Plans the loops over the elements of a tensor. Which axes merge into one
// loop, which one the lanes run along, and whether to transpose in tiles all
// follow from probing what the loop's body would access.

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

struct Square {
  Access first;  // Its first row.
  int64_t step;  // To the next.
};

// The loads at `flat` that are costly by themselves, but whose rows along
// `stride` are neighbours in memory, or nearly. The others go into `rest`.
std::vector<Square> TransposableLoads(const Index& flat, const Dim& stride,
                                      Prober probe,
                                      std::vector<Access>* rest = nullptr);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_WALK_H_
