// Finds where a tensor that was quantized to bytes is widened again. Each
// reader does that by itself, so that only the bytes pass between kernels.

#ifndef WELDNN_PASSES_FUSE_DEQUANTIZATION_H_
#define WELDNN_PASSES_FUSE_DEQUANTIZATION_H_

#include <vector>

#include "graph/prim/graph.h"

namespace weldnn::passes {

// By node, whether it is the cast, or then takes off one zero point or applies
// one scale.
std::vector<bool> FindDequantization(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_FUSE_DEQUANTIZATION_H_
