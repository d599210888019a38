// Moves what a graph's constraints say into its formulas, where later passes
// can prove things with it. A symbol that they equate with a number, another
// symbol or a formula gives way to that, and the others' bounds narrow.
//
// It assumes nothing beyond the constraints and the bounds of the graph that it
// is given. The result's may say less, so a call is checked against those.

#ifndef WELDNN_PASSES_OPERATORS_MERGE_SIZES_H_
#define WELDNN_PASSES_OPERATORS_MERGE_SIZES_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"

namespace weldnn::passes {

// Fails if it finds that the graph can serve no call.
absl::StatusOr<Graph> MergeSizes(Graph graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_MERGE_SIZES_H_
