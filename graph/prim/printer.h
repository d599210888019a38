// Graphs of primitives as text. The text says all that a primitive does, apart
// from a constant's data and a loop's body, so it also serves to compare them.

#ifndef WELDNN_GRAPH_PRIM_PRINTER_H_
#define WELDNN_GRAPH_PRIM_PRINTER_H_

#include <string>

#include "graph/prim/graph.h"

namespace weldnn::prim {

// Such as "reduce<add,[1,2]>(%3) : float32[1,1,1,64]".
std::string ToString(const Node& node);
// One line for each node, and one for the outputs.
std::string ToString(const Graph& graph);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_PRINTER_H_
