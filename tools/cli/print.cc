#include "tools/cli/print.h"

#include <algorithm>
#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace weldnn::cli {
namespace {

void PrintDiagnostic(std::string_view level, std::string_view message) {
  std::fflush(stdout);  // Keeps the order where both go to one file.
  absl::FPrintF(stderr, "weldnn: %s: %s\n", level, Printable(message));
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string result;
  for (char c : text) {
    if (absl::ascii_iscntrl(c) && c != '\n') {
      absl::StrAppendFormat(&result, "\\x%02x", c);
    } else {
      result += c;
    }
  }
  return result;
}

void Notice(std::string_view message) { PrintDiagnostic("note", message); }

void PrintError(std::string_view message) { PrintDiagnostic("error", message); }

void PrintLine(std::string_view line) { absl::PrintF("%s\n", Printable(line)); }

std::string FormatBytes(int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 0x1p30) return absl::StrFormat("%.2f GiB", size / 0x1p30);
  if (size >= 0x1p20) return absl::StrFormat("%.2f MiB", size / 0x1p20);
  if (size >= 0x1p10) return absl::StrFormat("%.1f KiB", size / 0x1p10);
  return FormatCount(bytes, "byte");
}

std::string FormatTime(double ms) {
  if (ms >= 1000) return absl::StrFormat("%.2f s", ms / 1000);
  if (ms >= 1) return absl::StrFormat("%.2f ms", ms);
  return absl::StrFormat("%.2f us", ms * 1000);
}

std::string FormatCount(int64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

void PrintTable(std::string_view alignment, std::vector<Row> rows) {
  for (size_t column = 0; column < alignment.size(); ++column) {
    size_t width = 0;
    for (const Row& row : rows) width = std::max(width, row[column].size());
    for (Row& row : rows) {
      std::string& cell = row[column];
      cell.insert(alignment[column] == '>' ? 0 : cell.size(),
                  width - cell.size(), ' ');
    }
  }
  for (const Row& row : rows) {
    PrintLine(absl::StripTrailingAsciiWhitespace(absl::StrJoin(row, "  ")));
  }
}

}  // namespace weldnn::cli
