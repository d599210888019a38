// Weights in panels, one register tile wide: [batch…, depth…, groups·columns]
// becomes [batch…, panels, depth…, panel], with each group's columns filled up
// to whole panels.

#ifndef WELDNN_PASSES_PACK_PANELS_H_
#define WELDNN_PASSES_PACK_PANELS_H_

#include <cstdint>
#include <vector>

#include "graph/prim/builder.h"
#include "passes/common/constants.h"

namespace weldnn::passes {

struct Panels {
  int batch_axes = 0;
  int64_t groups = 1;
  int64_t panel = 0;
};

prim::Id Pack(prim::Builder& b, prim::Id weights, const Panels& panels);

// The same for the widened node `weights` of another graph. It packs what they
// are computed from, which so stays narrow: numbers of 4 or 2 bits lie in
// words along the depth, and a scale is stored once for its block.
prim::Id PackWidened(prim::Builder& b, const prim::Graph& graph,
                     const std::vector<Kind>& kinds, prim::Id weights,
                     const Panels& panels);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_PANELS_H_
