// Refuses what is valid, but would cost the compiler far more than its graph
// takes to write down. docs/limits.md states these limits.

#ifndef WELDNN_PASSES_LIMITS_H_
#define WELDNN_PASSES_LIMITS_H_

#include "absl/status/status.h"
#include "graph/graph.h"
#include "graph/prim/graph.h"

namespace weldnn::passes {

// Some operators decompose into a table with an entry for each position.
absl::Status CheckTables(const Graph& graph);

// Operators work on more than their operands: on a padded image, say. Within
// the limit, no arithmetic on sizes overflows.
absl::Status CheckExtents(const prim::Graph& decomposed, const Graph& source);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_LIMITS_H_
