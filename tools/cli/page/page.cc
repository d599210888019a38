#include "tools/cli/page/page.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/cli/page/charts.h"
#include "tools/cli/page/groups.h"
#include "tools/cli/page/html.h"
#include "tools/cli/page/kernel_list.h"
#include "tools/cli/page/style.h"
#include "tools/cli/report/report_text.h"

namespace weldnn::cli {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)";

constexpr std::string_view kAboutLimits =
    R"(<p>They were measured just after the
runs. A kernel can be no quicker than its arithmetic at the peak for its factors,
nor than reading its tensors from the level that they fit. Weights and inputs come
from the level that fits all of them. Its share is the longest of those times over
its own. An exponential counts as one operation, and attention counts the keys that
a mask hides.</p>
)";

// More would bury the list of kernels.
constexpr size_t kMostGains = 6;
constexpr size_t kMostFacts = 12;

std::string Headlines(const ProgramReport& report, const Group& whole) {
  std::string html = "<div class=tiles>";
  const auto add = [&](std::string_view figure, std::string_view caption) {
    StrAppend(&html, "<div><b>", figure, "</b>", Escaped(caption), "</div>");
  };
  if (const auto& timing = report.timing) {
    add(FormatTime(timing->median_ms),
        "a run, on " + FormatCount(report.threads, "thread"));
    add(FormatPercent(whole.floor_ms / timing->median_ms),
        StrCat("of the limit, which is ", FormatTime(whole.floor_ms)));
  }
  add(FormatFlops(whole.flops),
      StrCat("in ", FormatCount(std::ssize(report.kernels), "kernel"),
             report.stages > 0 ? " and " + FormatCount(report.stages, "stage")
                               : ""));
  add(FormatBytes(report.constant_bytes), "of weights");
  add(FormatBytes(report.workspace_bytes), "of workspace");
  return html + "</div>\n";
}

std::string ShortLine(std::string_view kind, std::string_view html,
                      std::string_view cells) {
  return StrCat("<div class=line ", ColourOf(kind),
                "><span class=\"what key\">", html, "</span>", cells,
                "</div>\n");
}

std::string ByKind(const ProgramReport& report, const Group& whole) {
  std::map<std::string, std::vector<size_t>> kinds;
  for (size_t i = 0; i < report.kernels.size(); ++i)
    kinds[report.kernels[i].summary.kind].push_back(i);
  std::vector<Group> groups;
  for (const auto& [kind, kernels] : kinds)
    groups.emplace_back(report, kernels);
  std::ranges::stable_sort(groups, std::greater(),
                           report.timing ? &Group::ms : &Group::flops);
  std::string html =
      StrCat("<div><div class=\"line heads\"><span>by kind</span>",
             CostHeadings(report), "</div>\n");
  for (const Group& group : groups) {
    const std::string& kind = report.kernels[group.kernels[0]].summary.kind;
    html += ShortLine(
        kind,
        StrCat(Escaped(kind), " <small>",
               FormatCount(std::ssize(group.kernels), "kernel"), "</small>"),
        CostCells(report, group, whole));
  }
  return html + "</div>\n";
}

// The lines of the list that are furthest above their floors.
std::string MostToGain(const ProgramReport& report,
                       const std::vector<Fold>& folds, const Group& whole) {
  std::vector<Group> groups;
  for (const Fold& fold : folds)
    std::ranges::move(GroupsOf(report, fold), std::back_inserter(groups));
  std::ranges::stable_sort(groups, {},
                           [](const Group& x) { return x.floor_ms - x.ms; });
  std::string html =
      StrCat("<div><div class=\"line heads\"><span>the most to gain</span>",
             CostHeadings(report), "</div>\n");
  for (const Group& group : absl::MakeSpan(groups).subspan(0, kMostGains)) {
    const size_t first = group.kernels[0];
    const size_t count = group.kernels.size();
    const Title title = TitleOf(report, group);
    html += ShortLine(
        report.kernels[first].summary.kind,
        absl::StrFormat(
            "<a href=\"#%1$s%2$d\">#%2$d</a>%3$s %4$s <small>%5$s</small>",
            count > 1 ? "g" : "k", first,
            count > 1 ? StrCat(" <b>×", count, "</b>") : "",
            Escaped(title.operators), Escaped(title.label)),
        CostCells(report, group, whole));
  }
  return html + "</div>\n";
}

// Those that differ only in the numbers in their names, as a decoder's caches
// do, share a row.
void AddPorts(const std::string& role, const std::vector<PortReport>& ports,
              std::vector<Row>& rows) {
  std::map<std::pair<std::string, ValueType>, std::vector<std::string>> alike;
  for (const auto& [name, type] : ports)
    alike[{WithoutNumbers(name), type}].push_back(name);
  for (const auto& [name, type] : ports) {
    const std::vector<std::string>& names =
        alike.at({WithoutNumbers(name), type});
    if (name != names[0]) continue;
    rows.push_back(
        {names.size() > 1 ? StrCat(names.size(), " ", role, "s") : role,
         CommonName(names), type.ToString()});
  }
}

std::string Facts(const std::vector<Row>& rows) {
  if (rows.size() <= kMostFacts) return FactTable(rows);
  const auto cut = rows.begin() + kMostFacts;
  return FactTable({rows.begin(), cut}) +
         Disclosure(StrCat(rows.end() - cut, " more"),
                    FactTable({cut, rows.end()}));
}

std::string PortsAndSizes(const ProgramReport& report) {
  std::vector<Row> ports;
  AddPorts("input", report.inputs, ports);
  AddPorts("output", report.outputs, ports);
  const std::vector<Row> sizes = SizeRows(report);
  if (sizes.empty()) return Facts(ports);
  return StrCat(
      Facts(ports),
      "<p>Each call settles the open sizes. The model refuses one that breaks "
      "a <i>demand</i>, "
      "and one that breaks a <i>guard</i> takes another program.</p>\n",
      Facts(sizes));
}

}  // namespace

std::string ToPage(std::string_view title, const ProgramReport& report) {
  const Group whole = Group::OfRange(report, 0, report.kernels.size());
  const std::vector<Fold> folds = FoldsOf(report);
  std::string html = absl::StrFormat(
      "%1$s<style>%2$s</style>\n<title>%3$s</title><h1>%3$s</h1>\n%4$s", kHead,
      kStyle, Escaped(title), Headlines(report, whole));
  if (!report.untimed.empty())
    StrAppend(&html,
              "<p class=note>There are no times: ", Escaped(report.untimed),
              ".</p>\n");
  if (report.limits && report.limits->was_busy)
    html +=
        "<p class=note>This machine was busy with other work, so times and "
        "shares are unreliable.</p>\n";
  if (report.timing) {
    StrAppend(&html, "<h2>Where the time goes</h2>\n", TimeChart(report, folds),
              "<div class=pair>", ByKind(report, whole),
              MostToGain(report, folds, whole), "</div>\n");
  } else {
    StrAppend(&html, "<h2>Costs</h2>\n", CostCharts(report, folds),
              "<div class=pair>", ByKind(report, whole), "</div>\n");
  }
  StrAppend(&html, "<h2>Ports and sizes</h2>\n", PortsAndSizes(report));
  StrAppend(&html,
            "<h2>Kernels</h2>\n<p>A line opens to its details. In a block, it "
            "sums all the repeats.</p>\n",
            KernelList(report, folds));
  if (!report.blocks.empty())
    StrAppend(&html, "<h2>Workspace</h2>\n", WorkspaceChart(report, folds));
  StrAppend(&html, "<div class=pair><div><h2>The program</h2>\n",
            FactTable(SummaryRows(report)), "</div>");
  if (report.limits) {
    StrAppend(&html, "<div><h2>This machine's limits</h2>\n",
              FactTable(LimitRows(*report.limits)), kAboutLimits, "</div>");
  }
  return html + "</div></html>\n";
}

}  // namespace weldnn::cli
