// Which of the nodes that WebNN lets a graph hold can be evaluated, and
// quickly.

#ifndef WELDNN_GRAPH_REFERENCE_COMPUTABLE_H_
#define WELDNN_GRAPH_REFERENCE_COMPUTABLE_H_

#include "absl/status/status.h"
#include "graph/graph.h"

namespace weldnn {

// A convTranspose2d builds even if its groups do not divide its input channels.
// Open channels pass, so ask again when they are numbers.
absl::Status CheckComputable(const Graph& graph, const Node& node);

// Whether the reference evaluator may take seconds even on small tensors: each
// element may go through a window, or a sequence, as large as they are.
bool IsSlowToEvaluate(const Node& node);

}  // namespace weldnn

#endif  // WELDNN_GRAPH_REFERENCE_COMPUTABLE_H_
