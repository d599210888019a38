#include "tools/cli/page/charts.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/cli/page/groups.h"
#include "tools/cli/page/html.h"

namespace weldnn::cli {
namespace {

struct Bar {
  size_t first_kernel;
  size_t last_kernel;
  double bottom;
  double size;
  std::string note;
};

struct Chart {
  std::vector<double> edges;  // Where each kernel starts, and the last ends.
  std::vector<Bar> bars;
  double top;
  std::string top_label;
  bool fills_columns = false;  // Palely, above each bar.
};

// All kernels are equally wide.
Chart EvenChart(const ProgramReport& report, std::vector<Bar> bars,
                std::string (*format)(double)) {
  std::vector<double> edges(report.kernels.size() + 1);
  std::iota(edges.begin(), edges.end(), 0);
  double top = 1;
  for (const Bar& bar : bars) top = std::max(top, bar.bottom + bar.size);
  return {std::move(edges), std::move(bars), top, format(top)};
}

// With a bracket under each block that repeats.
std::string Draw(const ProgramReport& report, const std::vector<Fold>& folds,
                 const Chart& chart) {
  const auto x = [&](size_t kernel) {
    return 100 * chart.edges[kernel] / std::max(chart.edges.back(), 1e-9);
  };
  std::string html = absl::StrCat(
      "<figure><span class=top>", chart.top_label,
      "</span><svg viewBox=\"0 0 100 100\" preserveAspectRatio=none>\n");
  for (const Bar& bar : chart.bars) {
    const StepSummary& summary = report.kernels[bar.first_kernel].summary;
    const Title title = TitleOf(summary);
    const auto rect = [&](std::string_view more, double bottom, double size) {
      return absl::StrFormat(
          R"(<rect%s x="%.3f" width="%.3f" y="%.2f" height="%.2f"/>)", more,
          x(bar.first_kernel), x(bar.last_kernel + 1) - x(bar.first_kernel),
          100 * (1 - (bottom + size) / chart.top), 100 * size / chart.top);
    };
    absl::StrAppendFormat(
        &html,
        "<a href=\"#k%1$d\" %2$s><title>#%1$d "
        "%3$s\n%4$s\n%5$s</title>%6$s%7$s</a>\n",
        bar.first_kernel, ColourOf(summary.kind), Escaped(title.operators),
        Escaped(title.label), bar.note,
        chart.fills_columns ? rect(" class=pale", 0, chart.top) : "",
        rect("", bar.bottom, bar.size));
  }
  html += "</svg><div class=brackets>";
  for (const Fold& fold : folds) {
    if (fold.count == 1) continue;
    absl::StrAppendFormat(
        &html, R"(<a href="#b%d" style="left:%.2f%%;width:%.2f%%">×%d</a>)",
        fold.first, x(fold.first), x(fold.end()) - x(fold.first), fold.count);
  }
  return html + "</div></figure>\n";
}

}  // namespace

std::string TimeChart(const ProgramReport& report,
                      const std::vector<Fold>& folds) {
  Chart chart = {
      .edges = {0}, .top = 1, .top_label = "100%", .fills_columns = true};
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    const Group kernel(report, {i});
    chart.edges.push_back(chart.edges.back() + kernel.ms);
    std::string note = FormatTime(kernel.ms);
    if (!kernel.limit.empty()) {
      absl::StrAppend(&note, ", at ", FormatPercent(kernel.share()),
                      " of the limit of ", kernel.limit);
    }
    chart.bars.push_back({i, i, 0, std::min(kernel.share(), 1.0), note});
  }
  return absl::StrCat(
      "<p>The kernels in order. Each is as wide as its median time over ",
      FormatCount(report.timing->runs, "run"),
      ", and is filled to its share of this machine's limit.</p>\n",
      Draw(report, folds, chart));
}

std::string CostCharts(const ProgramReport& report,
                       const std::vector<Fold>& folds) {
  const auto draw = [&](int64_t StepSummary::* cost, auto format) {
    std::vector<Bar> bars;
    for (size_t i = 0; i < report.kernels.size(); ++i) {
      const auto size = static_cast<double>(report.kernels[i].summary.*cost);
      bars.push_back({i, i, 0, size, format(size)});
    }
    return Draw(report, folds, EvenChart(report, std::move(bars), format));
  };
  return absl::StrCat(
      "<p>Each kernel's arithmetic, as a direct algorithm would count it</p>\n",
      draw(&StepSummary::flops, FormatFlops),
      "<p>The tensors that it reads and writes</p>\n",
      draw(&StepSummary::bytes, FormatSize));
}

std::string WorkspaceChart(const ProgramReport& report,
                           const std::vector<Fold>& folds) {
  std::vector<Bar> bars;
  for (const auto& [offset, bytes, first, last] : report.blocks) {
    bars.push_back({static_cast<size_t>(first), static_cast<size_t>(last),
                    static_cast<double>(offset), static_cast<double>(bytes),
                    absl::StrCat(FormatBytes(bytes), " until #", last)});
  }
  return "<p>Each tensor's place in the workspace, from the kernel that writes "
         "it "
         "to the last that reads it</p>\n" +
         Draw(report, folds, EvenChart(report, std::move(bars), FormatSize));
}

}  // namespace weldnn::cli
