// The reports as JSON. docs/cli.md lists the keys.

#ifndef WELDNN_TOOLS_CLI_REPORT_REPORT_JSON_H_
#define WELDNN_TOOLS_CLI_REPORT_REPORT_JSON_H_

#include "api/driver/machine_limits.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

void PrintJson(const ProgramReport& report);
void PrintJson(const BenchReport& report);
void PrintJson(const MachineLimits& limits);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_REPORT_REPORT_JSON_H_
