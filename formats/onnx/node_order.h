// Which of a graph's nodes are needed, and in what order. ONNX asks for sorted
// nodes, but ONNX Runtime takes any order, and its own tools write others.

#ifndef WELDNN_FORMATS_ONNX_NODE_ORDER_H_
#define WELDNN_FORMATS_ONNX_NODE_ORDER_H_

#include <set>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

std::vector<const GraphDef*> Subgraphs(const NodeDef& node);

using Names = std::set<std::string_view>;
// With what its branches or its body read from around them.
Names NamesRead(const NodeDef& node);

// The nodes that the outputs depend on, in the graph's order.
std::vector<const NodeDef*> LiveNodes(const GraphDef& graph);

// The same, each after the nodes that it or its branches read. A graph that is
// sorted keeps its order. Fails for a cycle.
absl::StatusOr<std::vector<const NodeDef*>> SortedLiveNodes(
    const GraphDef& graph);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_NODE_ORDER_H_
