// Finds matmul → softmax → matmul, and marks it as an attention, which is one
// kernel that never stores the scores. Any elementwise work may lie on either
// side of the softmax, so nothing is assumed of scales or masks.

#ifndef WELDNN_PASSES_REWRITE_ATTENTION_H_
#define WELDNN_PASSES_REWRITE_ATTENTION_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph FindAttention(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_ATTENTION_H_
