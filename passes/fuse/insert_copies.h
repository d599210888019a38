// Gives a copy to each place that needs a value of its own; see
// graph/prim/aliasing.h.

#ifndef WELDNN_PASSES_FUSE_INSERT_COPIES_H_
#define WELDNN_PASSES_FUSE_INSERT_COPIES_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph InsertCopies(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_FUSE_INSERT_COPIES_H_
