// Which operands an emitter cannot compute as it reads them, or only slowly.

#ifndef WELDNN_PASSES_FUSE_STORED_OPERANDS_H_
#define WELDNN_PASSES_FUSE_STORED_OPERANDS_H_

#include <cstddef>
#include <vector>

#include "graph/prim/graph.h"
#include "passes/common/constants.h"

namespace weldnn::passes {

// Of the node's operand number `i`. `kinds` are the graph's.
bool NeedsInMemory(const prim::Graph& graph, const std::vector<Kind>& kinds,
                   const prim::Node& node, size_t i, int lanes);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_FUSE_STORED_OPERANDS_H_
