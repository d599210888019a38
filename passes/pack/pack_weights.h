// Brings each conv and matmul into the form that its tiles want: the weights in
// panels, one register tile wide, and a conv's padding in a Pad of its own.
//
// Packing is spelled in ordinary primitives. They fold away if the weights are
// constant, and become a kernel if not.

#ifndef WELDNN_PASSES_PACK_PACK_WEIGHTS_H_
#define WELDNN_PASSES_PACK_PACK_WEIGHTS_H_

#include "graph/prim/graph.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

struct PackOptions {
  bool allow_winograd = true;
  bool allow_bfloat16 = false;
  // A constant gets the same panels whatever it is multiplied with, so that
  // programs for other sizes can share it. It always does if the rows are open.
  bool for_any_rows = false;
};

prim::Graph PackWeights(const prim::Graph& graph, const Target& target,
                        const PackOptions& options = {});

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_PACK_WEIGHTS_H_
