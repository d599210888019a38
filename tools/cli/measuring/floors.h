// The least time that each kernel could take on this machine: the longest of
// what its arithmetic takes at the peak, and what its tensors take to read.

#ifndef WELDNN_TOOLS_CLI_MEASURING_FLOORS_H_
#define WELDNN_TOOLS_CLI_MEASURING_FLOORS_H_

#include "absl/status/status.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

// Measures the limits that the kernels need, and sets their floors.
absl::Status AddFloors(ProgramReport& report);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_MEASURING_FLOORS_H_
