// Lets a conv or pool do the padding of a Pad ahead of it, if the Pad only adds
// what the window would ignore anyway. A window starts at a number, so a Pad
// with an open amount before stays.

#ifndef WELDNN_PASSES_REWRITE_FOLD_PADDING_H_
#define WELDNN_PASSES_REWRITE_FOLD_PADDING_H_

#include "graph/prim/graph.h"

namespace weldnn::passes {

prim::Graph FoldPadding(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_REWRITE_FOLD_PADDING_H_
