// Computes what the passes have done to constants: transposed, scaled and
// packed weights, and the small sums around them. It runs last, so that each
// weight goes from its file to its final form at once, and no stage of all
// weights is held.

#ifndef WELDNN_PASSES_PACK_FOLD_CONSTANTS_H_
#define WELDNN_PASSES_PACK_FOLD_CONSTANTS_H_

#include "absl/status/statusor.h"
#include "base/allocator.h"
#include "base/parallel.h"
#include "graph/prim/graph.h"

namespace weldnn::passes {

class WeightStore;

// The constants that remain lie side by side, in order, in memory from
// `allocate`. What a `store` has is taken from it, and the rest is added to it.
absl::StatusOr<prim::Graph> FoldConstants(
    const prim::Graph& graph, JobRunner run_jobs, WeightStore* store = nullptr,
    const Allocator& allocate = Buffer::Allocate);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_FOLD_CONSTANTS_H_
