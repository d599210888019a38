// The report of `inspect` as one page, with no script and nothing to fetch.

#ifndef WELDNN_TOOLS_CLI_PAGE_PAGE_H_
#define WELDNN_TOOLS_CLI_PAGE_PAGE_H_

#include <string>
#include <string_view>

#include "tools/cli/report/report.h"

namespace weldnn::cli {

std::string ToPage(std::string_view title, const ProgramReport& report);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PAGE_PAGE_H_
