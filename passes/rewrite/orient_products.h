// An operand that arrives transposed at run time has to be packed or staged.
// Where it is by far the largest of the three matrices, the transposed product
// reads it in place: a table that a few queries search, or the planes of an
// image that mix into a few channels.

#ifndef WELDNN_PASSES_REWRITE_ORIENT_PRODUCTS_H_
#define WELDNN_PASSES_REWRITE_ORIENT_PRODUCTS_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph OrientProducts(const prim::Graph& graph, int lanes);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_ORIENT_PRODUCTS_H_
