// Drops what no output of a graph depends on.

#ifndef WELDNN_TESTS_GRAPH_PRUNE_H_
#define WELDNN_TESTS_GRAPH_PRUNE_H_

#include "graph/graph.h"

namespace weldnn {

// Inputs go too: WebNN's graphs take only those that they read. But all
// constraints stay, and so does an input that settles a size which is needed. A
// node that stays keeps all of its results. Values are numbered anew, in the
// same order.
Graph Prune(Graph graph);

}  // namespace weldnn

#endif  // WELDNN_TESTS_GRAPH_PRUNE_H_
