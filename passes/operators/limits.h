// Refuses what is valid, but would cost the compiler far more than its graph
// takes to write down. docs/limits.md states these limits. Open sizes count as
// their hints, which the compiler computes with.

#ifndef WELDNN_PASSES_OPERATORS_LIMITS_H_
#define WELDNN_PASSES_OPERATORS_LIMITS_H_

#include "absl/status/status.h"
#include "graph/graph.h"
#include "graph/prim/graph.h"

namespace weldnn::passes {

// Some operators decompose into a table with an entry for each position, or
// into a value with an element for each tap.
absl::Status CheckOperators(const Graph& graph);

// A conv works on its input with all the padding spelled out.
absl::Status CheckPadding(const prim::Graph& decomposed, const Graph& source);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_LIMITS_H_
