// Text for a terminal.

#ifndef WELDNN_TOOLS_CLI_PRINT_H_
#define WELDNN_TOOLS_CLI_PRINT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weldnn::cli {

// Escapes control characters, which a model's names could hold.
std::string Printable(std::string_view text);

// These go to stderr, and leave stdout to the results.
void Notice(std::string_view message);
void PrintError(std::string_view message);

void PrintLine(std::string_view line = "");

// Such as "1.50 MiB", "12.3 ms" and "3 kernels".
std::string FormatBytes(int64_t bytes);
std::string FormatTime(double ms);
std::string FormatCount(int64_t count, std::string_view noun);

// `alignment` has '<' or '>' for each column.
using Row = std::vector<std::string>;
void PrintTable(std::string_view alignment, std::vector<Row> rows);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PRINT_H_
