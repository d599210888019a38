// Checks a run against the reference evaluator.

#ifndef WELDNN_TOOLS_CLI_RUNNING_VERIFY_H_
#define WELDNN_TOOLS_CLI_RUNNING_VERIFY_H_

#include "absl/status/status.h"
#include "graph/graph.h"
#include "tools/cli/running/runner.h"

namespace weldnn::cli {

// Prints a line for each output that is right, and returns one error for all
// that are not. `graph` is fixed at the sizes that `runner` has run.
absl::Status Verify(const Graph& graph, const Runner& runner);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_RUNNING_VERIFY_H_
