// Cuts a graph into kernels.
//
// After passes/fuse/groups.h has given anchors their epilogues, every other
// node is computed inside the one kernel that reads it, if each element is read
// once. If not, it becomes a kernel of its own. Views are free, and so are
// never stored unless something needs them in memory. Small values that follow
// from open sizes alone are computed by each kernel that reads them.

#ifndef WELDNN_PASSES_FUSE_FUSION_H_
#define WELDNN_PASSES_FUSE_FUSION_H_

#include "graph/prim/kernel.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

struct FusionOptions {
  Target target;
  int threads = 1;
  bool across_operators = true;
};

// The graph must have been through InsertCopies.
prim::FusedGraph Fuse(prim::Graph graph, const FusionOptions& options);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_FUSE_FUSION_H_
