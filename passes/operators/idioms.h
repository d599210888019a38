// Replaces operators that exporters spell out: GELU, and the layer, RMS, group
// and local response norms. As one operator each is quicker, keeps its small
// tails, and in float16 does not overflow on the way.
//
// Only an idiom's last node is replaced. The others stay for any further
// readers, and are otherwise dead.

#ifndef WELDNN_PASSES_OPERATORS_IDIOMS_H_
#define WELDNN_PASSES_OPERATORS_IDIOMS_H_

#include "graph/graph.h"

namespace weldnn::passes {

Graph ReplaceIdioms(Graph graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_IDIOMS_H_
