// Rewrites WebNN operators as primitives.

#ifndef WELDNN_PASSES_DECOMPOSE_DECOMPOSE_H_
#define WELDNN_PASSES_DECOMPOSE_DECOMPOSE_H_

#include "graph/graph.h"
#include "graph/prim/graph.h"

namespace weldnn {

// Inputs and outputs keep their order, and a 4-bit one becomes a row of its
// bytes. The result may hold dead nodes. Constants are shared, not copied, and
// the only memory taken is for tables along one axis. Where that axis is open,
// each call computes the table. An open graph must have been through
// SettleSizes.
prim::Graph Decompose(const Graph& graph);

}  // namespace weldnn

#endif  // WELDNN_PASSES_DECOMPOSE_DECOMPOSE_H_
