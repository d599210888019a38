// Checks what graph.h and kernel.h promise of a graph of primitives, since its
// builder checks nothing.

#ifndef WELDNN_GRAPH_PRIM_VERIFY_H_
#define WELDNN_GRAPH_PRIM_VERIFY_H_

#include "absl/status/status.h"
#include "graph/prim/graph.h"
#include "graph/prim/kernel.h"

namespace weldnn::prim {

// That each node's operands, attributes and type agree.
absl::Status Verify(const Graph& graph);

// Also that each value has one place, and is stored before it is read.
absl::Status Verify(const FusedGraph& fused);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_VERIFY_H_
