// Replaces small operators on constants by their results, with the reference
// evaluator. Large ones are left to passes/pack/fold_constants.h, or run as
// kernels, as do those that depend on an open size.

#ifndef WELDNN_PASSES_OPERATORS_FOLD_OPERATORS_H_
#define WELDNN_PASSES_OPERATORS_FOLD_OPERATORS_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"

namespace weldnn::passes {

absl::StatusOr<Graph> FoldOperators(Graph graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_FOLD_OPERATORS_H_
