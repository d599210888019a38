// A decoder's few queries have too few heads to keep the threads evenly busy.
// So their keys are cut into parts, whose results a map then joins. The count
// of parts follows from the shapes, and not from the threads.

#ifndef WELDNN_PASSES_REWRITE_SPLIT_KEYS_H_
#define WELDNN_PASSES_REWRITE_SPLIT_KEYS_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph SplitKeys(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_SPLIT_KEYS_H_
