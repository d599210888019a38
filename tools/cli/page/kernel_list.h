// The list of a model's kernels, with a block that repeats shown once. Arcs in
// its margin make it the graph, and each line opens to the kernel's details.

#ifndef WELDNN_TOOLS_CLI_PAGE_KERNEL_LIST_H_
#define WELDNN_TOOLS_CLI_PAGE_KERNEL_LIST_H_

#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/page/folding.h"
#include "tools/cli/page/groups.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

// A kernel has the id "k" and its number. By their first kernels, a block has
// "b", and a line of it "g".
std::string KernelList(const ProgramReport& report,
                       const std::vector<Fold>& folds);

// The cells of a line: its part of the `whole` run, and its share of the limit.
std::string CostCells(const ProgramReport& report, const Group& group,
                      const Group& whole);
std::string_view CostHeadings(const ProgramReport& report);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PAGE_KERNEL_LIST_H_
