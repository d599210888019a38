#include "tools/cli/report_html.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/cli/print.h"

namespace weldnn::cli {
namespace {

using absl::StrAppend;
using absl::StrAppendFormat;

// The graph's edges are drawn beside its boxes, so both are laid out from
// these, in pixels. The style sheet has the same line height.
constexpr int kLine = 20;
constexpr int kPadding = 12;
constexpr int kGap = 14;
constexpr int kGutter = 150;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --faint: color-mix(in srgb, currentColor 62%, transparent); --k: #7b8794 }
body { font: 14px/20px system-ui, sans-serif; max-width: 1100px; margin: 24px auto; padding: 0 16px }
h1 { font-size: 24px; overflow-wrap: anywhere } h2 { font-size: 17px; margin: 32px 0 4px }
p, th, .faint { color: var(--faint) } p { margin: 6px 0 }
th { text-align: left; font-weight: normal; padding-right: 16px } td { overflow-wrap: anywhere }
.tiled { --k: #3d7edb } .winograd { --k: #8a5cd6 } .window { --k: #1fa188 }
.attention { --k: #d6559a } .reduce { --k: #dd9022 }
.key { border-left: 12px solid var(--k); padding: 0 14px 0 5px }
.chart { display: block; width: 100%; background: #8881 }
.chart rect { fill: var(--k); stroke: Canvas; stroke-width: .5; vector-effect: non-scaling-stroke }
.chart a:hover rect { opacity: .6 }
.graph { display: flex; margin-top: 12px } .graph svg { flex: none } .graph > div { flex: 1; min-width: 0 }
.graph path { fill: none; stroke: var(--k); stroke-width: 1.5 }
.box { box-sizing: border-box; padding: 6px 10px; border-left: 4px solid var(--k); border-radius: 4px;
  background: color-mix(in srgb, var(--k) 12%, transparent) }
.box:target { outline: 2px solid var(--k) }
.box div { height: 20px; white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
.box .cost { float: right; padding-left: 16px; font-variant-numeric: tabular-nums }
.op { font-family: ui-monospace, monospace; font-size: 13px; padding-left: 16px }
</style>
)";

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"'", "&#39;"}});
}

std::string FormatFlops(int64_t flops) {
  return absl::StrFormat("%.2f MFLOP", static_cast<double>(flops) / 1e6);
}

// A kernel or a port, as the graph shows it.
struct Box {
  std::string id;
  std::string kind;
  std::vector<std::string> lines;  // As HTML.
  std::set<size_t> sources;        // Earlier boxes.

  int height() const { return kPadding + kLine * std::ssize(lines); }
};

Box PortBox(std::string_view role, const PortReport& port) {
  return {.lines = {absl::StrCat("<b>", role, "</b> ", Escaped(port.name),
                                 " <span class=faint>",
                                 Escaped(port.type.ToString()), "</span>")}};
}

Box KernelBox(size_t index, const KernelReport& kernel, int64_t all_flops) {
  const StepSummary& summary = kernel.summary;
  Box box = {absl::StrCat("k", index), Escaped(summary.kind)};
  box.lines.push_back(
      absl::StrFormat("<span class=cost>%s (%.1f%%) · %s</span><b>#%d %s%s</b> "
                      "<span class=faint>%s</span>",
                      FormatFlops(summary.flops),
                      100.0 * summary.flops / std::max<int64_t>(all_flops, 1),
                      FormatBytes(summary.bytes), index, box.kind,
                      kernel.calls > 1 ? absl::StrCat(" ×", kernel.calls) : "",
                      Escaped(kernel.result.ToString())));
  for (const std::string& op : summary.operators)
    box.lines.push_back("<span class=op>" + Escaped(op) + "</span>");
  for (const auto& [op, reason] : summary.unfused) {
    box.lines.push_back(absl::StrFormat(
        "<span class=faint title=\"%1$s\">Not fused, since %2$s: %1$s</span>",
        Escaped(op), Escaped(reason)));
  }
  if (!summary.why_floats.empty()) {
    box.lines.push_back("<span class=faint>Multiplies floats, since " +
                        Escaped(summary.why_floats) + "</span>");
  }
  return box;
}

// The inputs, the kernels and the outputs. Steps run in order, so that is an
// order in which all edges point down.
std::vector<Box> Boxes(const Program& program, const ProgramReport& report) {
  std::vector<Box> boxes;
  for (const PortReport& port : report.inputs)
    boxes.push_back(PortBox("input", port));
  const size_t first_kernel = boxes.size();
  for (size_t i = 0; i < report.kernels.size(); ++i)
    boxes.push_back(KernelBox(i, report.kernels[i], report.flops));
  const size_t first_output = boxes.size();
  for (const PortReport& port : report.outputs)
    boxes.push_back(PortBox("output", port));

  for (size_t i = 0; i < program.steps.size(); ++i) {
    Box& box = boxes[first_kernel + i];
    for (int source : program.steps[i].summary.sources)
      box.sources.insert(first_kernel + source);
    for (const Argument& argument : program.steps[i].arguments) {
      if (argument.space == Argument::Space::kInput)
        box.sources.insert(argument.index);
      if (argument.space == Argument::Space::kOutput)
        boxes[first_output + argument.index].sources.insert(first_kernel + i);
    }
  }
  return boxes;
}

std::string Graph(const std::vector<Box>& boxes) {
  std::vector<int64_t> tops = {0};
  for (const Box& box : boxes)
    tops.push_back(tops.back() + box.height() + kGap);
  std::string edges;
  std::string column;
  for (size_t i = 0; i < boxes.size(); ++i) {
    const Box& box = boxes[i];
    for (size_t source : box.sources) {
      // Longer edges swing out further, and so cross less.
      const double swing = std::min<double>(
          kGutter * 1.3, 18 + 30 * std::log2(std::max<int64_t>(1, i - source)));
      StrAppendFormat(&edges,
                      "<path class=\"%1$s\" d=\"M%2$d %3$dC%4$.0f %3$d %4$.0f "
                      "%5$d %2$d %5$dm-7 -5l7 5l-8 3\"/>\n",
                      boxes[source].kind, kGutter, tops[source + 1] - kGap - 8,
                      kGutter - swing, tops[i] + 12);
    }
    StrAppendFormat(&column,
                    "<div class=\"box %s\"%s style=\"height:%dpx;"
                    "margin-bottom:%dpx\"><div>%s</div></div>\n",
                    box.kind, box.id.empty() ? "" : " id=" + box.id,
                    box.height(), kGap,
                    absl::StrJoin(box.lines, "</div><div>"));
  }
  return absl::StrFormat(
      "<div class=graph><svg width=%d "
      "height=%d>\n%s</svg><div>\n%s</div></div>\n",
      kGutter, tops.back(), edges, column);
}

// A rectangle in a chart whose x axis is the steps.
struct Bar {
  int first_step;
  int last_step;
  int64_t bottom;
  int64_t size;
  std::string note;
};

std::string Chart(const ProgramReport& report, const std::vector<Bar>& bars,
                  int pixels) {
  double top = 1;
  for (const Bar& bar : bars)
    top = std::max<double>(top, bar.bottom + bar.size);
  std::string svg = absl::StrFormat(
      "<svg class=chart height=%d viewBox=\"0 0 %d 100\" "
      "preserveAspectRatio=none>\n",
      pixels, report.kernels.size());
  for (const Bar& bar : bars) {
    const StepSummary& summary = report.kernels[bar.first_step].summary;
    StrAppendFormat(
        &svg,
        "<a href=\"#k%1$d\"><rect class=\"%2$s\" x=\"%1$d\" width=\"%3$d\" "
        "y=\"%4$.3f\" height=\"%5$.3f\"><title>#%1$d: "
        "%6$s\n%7$s</title></rect></a>\n",
        bar.first_step, Escaped(summary.kind),
        bar.last_step - bar.first_step + 1,
        100 * (1 - (bar.bottom + bar.size) / top), 100 * (bar.size / top),
        bar.note, Escaped(absl::StrJoin(summary.operators, " + ")));
  }
  return svg + "</svg>\n";
}

std::string CostChart(const ProgramReport& report, std::string_view caption,
                      int64_t StepSummary::* cost,
                      std::string (*format)(int64_t)) {
  std::vector<Bar> bars;
  int64_t most = 0;
  for (int i = 0; i < std::ssize(report.kernels); ++i) {
    const int64_t size = report.kernels[i].summary.*cost;
    bars.push_back({i, i, 0, size, format(size)});
    most = std::max(most, size);
  }
  return absl::StrCat("<p>", caption, ", up to ", format(most), "</p>\n",
                      Chart(report, bars, 110));
}

std::string WorkspaceChart(const Program& program,
                           const ProgramReport& report) {
  std::vector<Bar> bars;
  for (const auto& [offset, bytes, first, last] : program.blocks) {
    bars.push_back({first, last, offset, bytes,
                    absl::StrCat(FormatBytes(bytes), " until #", last)});
  }
  return absl::StrCat("<p>Each tensor's place in the arena of ",
                      FormatBytes(program.arena_bytes),
                      ", from the kernel that writes it to the last that "
                      "reads it</p>\n",
                      Chart(report, bars, 220));
}

std::string Totals(const ProgramReport& report) {
  std::set<std::string> kinds;
  for (const KernelReport& kernel : report.kernels)
    kinds.insert(Escaped(kernel.summary.kind));
  std::string html = "<table>";
  for (const std::vector<Row>& rows : {SummaryRows(report), SizeRows(report)}) {
    for (const Row& row : rows)
      StrAppend(&html, "<tr><th>", row[0], "<td>", Escaped(row[1]), "\n");
  }
  StrAppend(&html, "<tr><th>kinds<td>");
  for (const std::string& kind : kinds)
    StrAppendFormat(&html, "<span class=\"key %1$s\">%1$s</span>", kind);
  return html + "</table>\n";
}

}  // namespace

std::string ToHtml(std::string_view title, const Program& program,
                   const ProgramReport& report) {
  return absl::StrCat(
      kHead,
      absl::StrFormat("<title>%1$s</title><h1>%1$s</h1>\n", Escaped(title)),
      Totals(report), "<h2>Costs of the kernels, in the order of a run</h2>\n",
      CostChart(report, "Arithmetic, as a direct algorithm would count it",
                &StepSummary::flops, FormatFlops),
      CostChart(report, "Tensors read and written", &StepSummary::bytes,
                FormatBytes),
      "<h2>Workspace over time</h2>\n", WorkspaceChart(program, report),
      "<h2>Graph</h2>\n<p>Each box is one kernel, with the operators that "
      "were fused into it</p>\n",
      Graph(Boxes(program, report)), "</html>\n");
}

}  // namespace weldnn::cli
