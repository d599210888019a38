// Runs a graph as it was built, slowly and plainly. It is the oracle for tests
// and for `--verify`, and never a back end.

#ifndef WELDNN_GRAPH_REFERENCE_EVALUATE_H_
#define WELDNN_GRAPH_REFERENCE_EVALUATE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "graph/graph.h"
#include "weldnn/tensor.h"

namespace weldnn {

// Inputs and results are in the graph's order. A result may share its elements
// with an input or a constant. An open graph takes its sizes from the inputs.
absl::StatusOr<std::vector<Tensor>> EvaluateReference(
    const Graph& graph, absl::Span<const Tensor> inputs);

// The results of one of the graph's nodes. `operands` lines up with
// `node.operands`, and holds null for an option that was left out. The node
// must have no open size.
absl::StatusOr<std::vector<Tensor>> EvaluateReferenceNode(
    const Graph& graph, const Node& node,
    absl::Span<const Tensor* const> operands);

}  // namespace weldnn

#endif  // WELDNN_GRAPH_REFERENCE_EVALUATE_H_
