// A tile's lanes run along the columns, so a product with very few would leave
// most of them idle. This gives such a product other columns:
//
//   a transposed conv   its phases
//   a conv              neighbouring pixels, with shifted copies of the filter;
//                       or its taps, whose results a map then adds up
//   a matmul            none: it becomes a reduction along the depth

#ifndef WELDNN_PASSES_REWRITE_FILL_LANES_H_
#define WELDNN_PASSES_REWRITE_FILL_LANES_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

// A copy of a filter is filled up with zeros, so an infinity or a NaN in the
// input may reach a few more results.
prim::Graph FillConvLanes(const prim::Graph& graph, int lanes);
prim::Graph FillMatMulLanes(const prim::Graph& graph, int lanes);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_FILL_LANES_H_
