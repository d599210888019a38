// A Graph as text, for people and for tests:
//
//   %0 = input "x" : float32[2,3]
//   %1 = constant [0.5] : float32[]
//   %2 = mul(a=%0, b=%1) : float32[2,3]
//   %3 = softmax [head](input=%2, axis=1) : float32[2,3]
//   output "y" = %3
//
// Each constraint follows, such as:
//
//   demand n >= 3 : slice needs to stay within its input

#ifndef WELDNN_GRAPH_PRINTER_H_
#define WELDNN_GRAPH_PRINTER_H_

#include <string>

#include "graph/graph.h"

namespace weldnn {

// Leaves out attributes at their fixed defaults, and large constants' elements.
std::string ToString(const Graph& graph);

}  // namespace weldnn

#endif  // WELDNN_GRAPH_PRINTER_H_
