// Graphs of primitives as text, for people.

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
