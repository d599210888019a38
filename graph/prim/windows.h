// The windows of convs and pools, and which way their lanes run.

#ifndef WELDNN_GRAPH_PRIM_WINDOWS_H_
#define WELDNN_GRAPH_PRIM_WINDOWS_H_

#include "graph/prim/graph.h"

namespace weldnn::prim {

// Along a line. More would cost more to compile than they save.
inline constexpr int64_t kMaxUnrolledTaps = 16;

// One tap, which reads the operand where the result lies.
inline WindowAxis PointAxis() { return {.phases = {{0, 1}}}; }

// The positions that so many windows read together, from axis.first() on.
Dim ReachOf(const WindowAxis& axis, const Dim& windows);

// These take a conv or a pool.
const std::array<WindowAxis, 2>& WindowOf(const Node& node);
std::array<WindowAxis, 2>& WindowOf(Node& node);
// What it does with its taps. Padding with the identity of that changes
// nothing.
Opcode CombineOf(const Node& node);

// Whether it is a pool, or a conv whose groups are too small for a register
// tile.
bool IsChannelwise(const Graph& graph, const Node& node);

// Whether such a node reads an image that is channel-first in memory, with
// lines that are long enough, at their hint, for the lanes to run along them.
bool ReadsPlanes(const Graph& graph, const Node& node, int lanes);
// Whether `transpose`, of such a node's result or of a reshape of it, makes its
// lines runs in memory.
bool StoresPlanes(const Graph& graph, const Node& node, const Node& transpose);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_WINDOWS_H_
