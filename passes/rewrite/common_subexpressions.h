// Merges nodes that do the same to the same operands.

#ifndef WELDNN_PASSES_REWRITE_COMMON_SUBEXPRESSIONS_H_
#define WELDNN_PASSES_REWRITE_COMMON_SUBEXPRESSIONS_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph MergeCommonSubexpressions(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_COMMON_SUBEXPRESSIONS_H_
