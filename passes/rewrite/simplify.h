// Rewrites single nodes into cheaper ones that give the same bits; only a cube,
// which is rounded twice, may differ in the last one.

#ifndef WELDNN_PASSES_REWRITE_SIMPLIFY_H_
#define WELDNN_PASSES_REWRITE_SIMPLIFY_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph Simplify(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_SIMPLIFY_H_
