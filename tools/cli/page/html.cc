#include "tools/cli/page/html.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace weldnn::cli {

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"'", "&#39;"}});
}

std::string ColourOf(std::string_view kind) {
  return absl::StrCat("data-k=\"", Escaped(kind.substr(0, kind.find('-'))),
                      "\"");
}

std::string FormatFlops(double flops) {
  if (flops >= 1e9) return absl::StrFormat("%.2f GFLOP", flops / 1e9);
  if (flops >= 1e5) return absl::StrFormat("%.1f MFLOP", flops / 1e6);
  return absl::StrFormat("%.0f FLOP", flops);
}

std::string FormatSize(double bytes) {
  return FormatBytes(static_cast<int64_t>(std::min(bytes, 0x1p62)));
}

std::string FormatPercent(double fraction) {
  return absl::StrFormat("%.*f%%", fraction < 0.0995 ? 1 : 0, 100 * fraction);
}

std::string Meter(double fraction, std::string_view html) {
  return absl::StrFormat("<span class=meter style=\"--p:%.1f%%\">%s</span>",
                         100 * std::clamp(fraction, 0.0, 1.0), html);
}

std::string FactTable(const std::vector<Row>& rows) {
  std::string html = "<table class=facts>";
  for (const Row& row : rows) {
    absl::StrAppend(&html, "\n<tr><th>", Escaped(row[0]), "<td>",
                    Escaped(row[1]));
    if (row.size() > 2)
      absl::StrAppend(&html, "<small>: ", Escaped(row[2]), "</small>");
  }
  return html + "</table>\n";
}

std::string Disclosure(std::string_view summary, std::string_view html) {
  return absl::StrCat("<details class=more><summary>", Escaped(summary),
                      "</summary>\n", html, "</details>\n");
}

}  // namespace weldnn::cli
