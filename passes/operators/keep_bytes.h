// Lets quantized tensors stay bytes through the operators that only move or
// pick their elements: concats, max pools, reshapes, slices and transposes.

#ifndef WELDNN_PASSES_OPERATORS_KEEP_BYTES_H_
#define WELDNN_PASSES_OPERATORS_KEEP_BYTES_H_

#include "graph/graph.h"

namespace weldnn::passes {

// No result changes by it.
Graph KeepBytes(Graph graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_KEEP_BYTES_H_
