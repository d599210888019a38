// The one thing that WebNN lets a graph say without giving it a meaning.

#ifndef WELDNN_GRAPH_REFERENCE_COMPUTABLE_H_
#define WELDNN_GRAPH_REFERENCE_COMPUTABLE_H_

#include "absl/status/status.h"
#include "graph/graph.h"

namespace weldnn {

// A convTranspose2d builds even if its groups do not divide its input channels.
absl::Status CheckComputable(const Graph& graph, const Node& node);

}  // namespace weldnn

#endif  // WELDNN_GRAPH_REFERENCE_COMPUTABLE_H_
