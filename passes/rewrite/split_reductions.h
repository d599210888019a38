// Cuts long reductions in two: partial results of chunks, and then those
// combined.
//
// Threads can then share a single long row, columns are summed from nearby
// memory, and rounding errors grow more slowly. The cut depends on the shape
// alone, so the result does not depend on the number of threads.
//
// The extremes of a whole tensor, as dynamic quantization wants them, are found
// row by row first. A norm that makes the rows then does that too.
//
// An open reduction is cut if it is long at its hints: between two of its axes
// if that gives fair chunks, and otherwise into chunks of a fixed length, the
// last of which is filled up with the identity.

#ifndef WELDNN_PASSES_REWRITE_SPLIT_REDUCTIONS_H_
#define WELDNN_PASSES_REWRITE_SPLIT_REDUCTIONS_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph SplitReductions(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_SPLIT_REDUCTIONS_H_
