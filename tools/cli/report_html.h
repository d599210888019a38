// The report of `inspect` as one page, with no script and nothing to fetch.

#ifndef WELDNN_TOOLS_CLI_REPORT_HTML_H_
#define WELDNN_TOOLS_CLI_REPORT_HTML_H_

#include <string>
#include <string_view>

#include "runtime/program.h"
#include "tools/cli/report.h"

namespace weldnn::cli {

std::string ToHtml(std::string_view title, const Program& program,
                   const ProgramReport& report);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_REPORT_HTML_H_
