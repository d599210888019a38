// Runs a program for timing, with nothing around it.

#ifndef WELDNN_TOOLS_CLI_MEASURING_BARE_RUN_H_
#define WELDNN_TOOLS_CLI_MEASURING_BARE_RUN_H_

#include "absl/status/statusor.h"
#include "api/session/core.h"
#include "tools/cli/loading/run_inputs.h"
#include "tools/cli/measuring/timing.h"

namespace weldnn::cli {

// Its outputs are allocated once, here.
absl::StatusOr<RunOnce> BareRun(SessionCore::Choice choice, RunInputs inputs);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_MEASURING_BARE_RUN_H_
