// The reports as text for a terminal.

#ifndef WELDNN_TOOLS_CLI_REPORT_REPORT_TEXT_H_
#define WELDNN_TOOLS_CLI_REPORT_REPORT_TEXT_H_

#include <vector>

#include "api/driver/machine_limits.h"
#include "tools/cli/print.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

// The totals, each as a name and a value.
std::vector<Row> SummaryRows(const ProgramReport& report);
// Likewise, the open sizes, what must hold of them, and the other programs.
// A condition has its reason too.
std::vector<Row> SizeRows(const ProgramReport& report);
std::vector<Row> LimitRows(const MachineLimits& limits);

void PrintKernels(const ProgramReport& report);
void PrintText(const ProgramReport& report);
void PrintText(const BenchReport& report);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_REPORT_REPORT_TEXT_H_
