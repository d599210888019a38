// Where a quantized layer's result is quantized again, its constants take in
// the reciprocal of the new scale. That saves a division for each element, and
// may give the other step to a number within float32's error of a half.

#ifndef WELDNN_PASSES_REWRITE_REQUANTIZATION_H_
#define WELDNN_PASSES_REWRITE_REQUANTIZATION_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph FoldRequantization(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_REQUANTIZATION_H_
