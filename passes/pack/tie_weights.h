// Holds tied embeddings once: a gather reads its table out of the weights that
// a matmul has packed from it. A copy between the two keeps FoldConstants from
// making the table anew.

#ifndef WELDNN_PASSES_PACK_TIE_WEIGHTS_H_
#define WELDNN_PASSES_PACK_TIE_WEIGHTS_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph TieWeights(prim::Graph graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_TIE_WEIGHTS_H_
