// Keeps activations channel-last.
//
// Decomposition puts a transpose on both sides of every conv and pool. This
// pass moves the one after it past whatever does not care about the order of
// axes, until it meets the one before the next conv and they cancel.

#ifndef WELDNN_PASSES_REWRITE_LAYOUT_H_
#define WELDNN_PASSES_REWRITE_LAYOUT_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph AssignLayout(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_LAYOUT_H_
