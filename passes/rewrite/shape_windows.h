// Gives windows the shapes that their kernels do best with:
//
// - A conv of a signal runs down one column of pixels, so that bands cut it.
// - A large max pool whose windows overlap goes along one axis at a time.
// - A pool or a depthwise conv that is too wide to unroll gets its padding
//   stored, so that a loop over its taps needs no test.

#ifndef WELDNN_PASSES_REWRITE_SHAPE_WINDOWS_H_
#define WELDNN_PASSES_REWRITE_SHAPE_WINDOWS_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph ShapeWindows(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_SHAPE_WINDOWS_H_
