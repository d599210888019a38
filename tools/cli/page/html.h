// Small pieces of HTML. All text from a model goes through Escaped.

#ifndef WELDNN_TOOLS_CLI_PAGE_HTML_H_
#define WELDNN_TOOLS_CLI_PAGE_HTML_H_

#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/print.h"

namespace weldnn::cli {

// For an element's text, or an attribute in quotes.
std::string Escaped(std::string_view text);

// The attribute that gives an element the colour of a kernel's kind.
std::string ColourOf(std::string_view kind);

std::string FormatFlops(double flops);
std::string FormatSize(double bytes);
std::string FormatPercent(double fraction);

// A number, over a bar that fills this fraction of its cell.
std::string Meter(double fraction, std::string_view html);

// Of rows of text, each a name, a value and perhaps a remark.
std::string FactTable(const std::vector<Row>& rows);

// It is closed at first.
std::string Disclosure(std::string_view summary, std::string_view html);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PAGE_HTML_H_
