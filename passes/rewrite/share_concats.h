// Rewrites concat(a, b, c) as concat(concat(a, b), c) where concat(a, b)
// exists.
//
// A value can be stored straight into only one concat. With the prefixes
// nested, all the concats of a densely connected block are parts of the last
// one, and nothing is copied.

#ifndef WELDNN_PASSES_REWRITE_SHARE_CONCATS_H_
#define WELDNN_PASSES_REWRITE_SHARE_CONCATS_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph ShareConcats(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_SHARE_CONCATS_H_
