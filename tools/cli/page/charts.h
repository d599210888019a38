// The page's charts. Each bar links to its kernel.

#ifndef WELDNN_TOOLS_CLI_PAGE_CHARTS_H_
#define WELDNN_TOOLS_CLI_PAGE_CHARTS_H_

#include <string>
#include <vector>

#include "tools/cli/page/folding.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

// For a report with times: a bar is as wide as its kernel takes, and as high as
// its share of the limit.
std::string TimeChart(const ProgramReport& report,
                      const std::vector<Fold>& folds);

// For one without: the arithmetic, and the sizes of the tensors.
std::string CostCharts(const ProgramReport& report,
                       const std::vector<Fold>& folds);

std::string WorkspaceChart(const ProgramReport& report,
                           const std::vector<Fold>& folds);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PAGE_CHARTS_H_
