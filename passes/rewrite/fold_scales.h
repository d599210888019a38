// Folds constant factors and offsets, one for each output channel, into the
// conv or matmul before them: the factors into its weights, and the offsets
// into one bias. That is what is left of a batch norm after decomposition.

#ifndef WELDNN_PASSES_REWRITE_FOLD_SCALES_H_
#define WELDNN_PASSES_REWRITE_FOLD_SCALES_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph FoldScales(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_FOLD_SCALES_H_
