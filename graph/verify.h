// Checks that a Graph is one that a builder could have made. It finds faults
// in passes; users' mistakes never get this far.

#ifndef WELDNN_GRAPH_VERIFY_H_
#define WELDNN_GRAPH_VERIFY_H_

#include "absl/status/status.h"
#include "graph/graph.h"

namespace weldnn {

absl::Status Verify(const Graph& graph);

}  // namespace weldnn

#endif  // WELDNN_GRAPH_VERIFY_H_
