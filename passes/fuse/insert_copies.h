// Gives a copy to each place that needs a value of its own.
//
// A value is stored in one place: an output, a part of a concat, the data of a
// scatter, or a loop's first state. Inputs and constants have theirs already.

#ifndef WELDNN_PASSES_FUSE_INSERT_COPIES_H_
#define WELDNN_PASSES_FUSE_INSERT_COPIES_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph InsertCopies(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_FUSE_INSERT_COPIES_H_
