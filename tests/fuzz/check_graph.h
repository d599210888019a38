// What must hold of any graph that a reader returns.

#ifndef WELDNN_TESTS_FUZZ_CHECK_GRAPH_H_
#define WELDNN_TESTS_FUZZ_CHECK_GRAPH_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"

namespace weldnn::fuzz {

// Returns the reader's status. A small graph is also evaluated, which shows the
// sanitizers any shape that validation should have refused.
absl::Status CheckGraph(const absl::StatusOr<Graph>& graph);

}  // namespace weldnn::fuzz

#endif  // WELDNN_TESTS_FUZZ_CHECK_GRAPH_H_
