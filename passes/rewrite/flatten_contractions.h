// Turns 1×1 convs, and batches of matmuls with one weight, into plain matmuls,
// so that tiles can run across lines and images.

#ifndef WELDNN_PASSES_REWRITE_FLATTEN_CONTRACTIONS_H_
#define WELDNN_PASSES_REWRITE_FLATTEN_CONTRACTIONS_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph FlattenContractions(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_FLATTEN_CONTRACTIONS_H_
