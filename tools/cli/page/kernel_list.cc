#include "tools/cli/page/kernel_list.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/cli/page/html.h"

namespace weldnn::cli {
namespace {

using absl::StrAppend;
using absl::StrCat;

std::string Link(int kernel) {
  return absl::StrFormat("<a href=\"#k%1$d\">#%1$d</a>", kernel);
}

// In HTML. For a block's line they are those of the first kernel, but for the
// rates.
std::string Details(const ProgramReport& report, const Group& group) {
  const KernelReport& kernel = report.kernels[group.kernels[0]];
  const StepSummary& summary = kernel.summary;
  std::string html = "<table class=facts>";
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) StrAppend(&html, "<tr><th>", name, "<td>", value);
  };
  const auto names = [](const std::vector<std::string>& all) {
    return Escaped(absl::StrJoin(all, ", "));
  };
  add("operators", names(summary.operators));
  add("kind", Escaped(StrCat(summary.kind, ", giving ", kernel.result)));
  std::string work =
      StrCat(FormatFlops(summary.flops), " on ", FormatBytes(summary.bytes));
  if (kernel.calls != 1)
    StrAppend(&work, ", over ", FormatCount(kernel.calls, "call"));
  if (summary.winograd_gain > 1)
    absl::StrAppendFormat(&work,
                          "; Winograd's algorithm does 1/%.3g of the products",
                          summary.winograd_gain);
  if (summary.kind != kRoutine) {
    add("work", work);
    add("tasks",
        StrCat(kernel.tasks, kernel.parallel ? ", shared by the threads"
                                             : ", on one thread"));
  }
  if (!group.limit.empty() && group.ms > 0) {
    const double count = std::ssize(group.kernels);
    add("speed",
        absl::StrFormat(
            "%s a run, against %s at the limit of %s; %.1f GFLOP/s, %.1f GB/s",
            FormatTime(group.ms / count), FormatTime(group.floor_ms / count),
            group.limit, group.flops / group.ms / 1e6,
            group.bytes / group.ms / 1e6));
  }
  add("reads",
      absl::StrJoin(summary.sources, ", ", [](std::string* text, int source) {
        *text += Link(source);
      }));
  add("inputs", names(kernel.inputs));
  add("outputs", names(kernel.outputs));
  for (const auto& [op, reason] : summary.unfused)
    add("not fused", Escaped(StrCat(op, ", since ", reason)));
  if (!summary.why_floats.empty())
    add("floats", Escaped("it is quantized, but multiplies floats, since " +
                          summary.why_floats));
  return html + "</table>";
}

// Its lines are the rows of a grid, so that an arc can span them whatever their
// heights.
class List {
 public:
  explicit List(const ProgramReport& report)
      : report_(report),
        whole_(Group::OfRange(report, 0, report.kernels.size())),
        rows_(report.kernels.size()) {}

  const std::string& lines() const { return lines_; }

  void Add(const Fold& fold) {
    AddStageHeading(fold.first);
    if (fold.count == 1) return AddGroup(Group(report_, {fold.first}));
    AddRow(absl::StrFormat(
        "<div class=\"line block\" id=b%d><span></span><span class=what><b>× "
        "%d</b> "
        "<small>a block of %s, from #%d to #%d</small></span><span "
        "class=result></span>%s</div>",
        fold.first, fold.count, FormatCount(fold.length, "kernel"), fold.first,
        fold.end() - 1,
        CostCells(report_, Group::OfRange(report_, fold.first, fold.end()),
                  whole_)));
    for (const Group& group : GroupsOf(report_, fold)) AddGroup(group);
    std::string each;
    for (size_t i = fold.first; i < fold.end(); ++i) {
      if (i > fold.first && (i - fold.first) % fold.length == 0) each += "<hr>";
      each += Line(Group(report_, {i}));
    }
    AddRow(Disclosure(StrCat("each of the ", fold.count), each));
    stage_ = report_.kernels[fold.end() - 1].stage;
  }

  std::string Arcs() const {
    std::set<std::pair<int, int>> drawn;
    std::string html;
    for (size_t i = 0; i < rows_.size(); ++i) {
      for (const int source : report_.kernels[i].summary.sources) {
        const int from = rows_[source];
        const int to = rows_[i];
        // One repeat of a block reads the last, which would point up.
        if (from >= to || !drawn.emplace(from, to).second) continue;
        // Longer arcs swing out further, and so cross less.
        absl::StrAppendFormat(
            &html, "<i %s style=\"grid-row:%d/%d;width:%.0f%%\"></i>\n",
            ColourOf(report_.kernels[source].summary.kind), from, to,
            std::min(100.0, 20 + 18 * std::log2(to - from)));
      }
    }
    return html;
  }

 private:
  void AddRow(const std::string& html) {
    StrAppend(&lines_, html, "\n");
    ++row_count_;
  }

  void AddStageHeading(size_t kernel) {
    const int stage = report_.kernels[kernel].stage;
    if (std::exchange(stage_, stage) == stage) return;
    AddRow(StrCat("<h3>",
                  stage > 0 ? StrCat("stage ", stage) : "between stages",
                  "</h3>"));
  }

  void AddGroup(const Group& group) {
    AddRow(Line(group));
    for (const size_t kernel : group.kernels) rows_[kernel] = row_count_;
  }

  std::string Line(const Group& group) const {
    const size_t number = group.kernels[0];
    const KernelReport& kernel = report_.kernels[number];
    const Title title = TitleOf(report_, group);
    return absl::StrFormat(
        "<details class=kernel id=%s%d %s><summary class=line><span "
        "class=index>%d</span>"
        "<span class=what>%s%s <small>%s</small></span>"
        "<span class=result><em>%s</em> %s</span>%s</summary>%s</details>",
        group.kernels.size() > 1 ? "g" : "k", number,
        ColourOf(kernel.summary.kind), number, Escaped(title.operators),
        kernel.calls > 1 ? StrCat(" <b>", kernel.calls, " calls</b>") : "",
        Escaped(title.label), Escaped(kernel.summary.kind),
        Escaped(kernel.result.shape.ToString()),
        CostCells(report_, group, whole_), Details(report_, group));
  }

  const ProgramReport& report_;
  const Group whole_;
  std::vector<int> rows_;  // By kernel, from 1.
  std::string lines_;
  int row_count_ = 0;
  int stage_ = 0;
};

}  // namespace

std::string CostCells(const ProgramReport& report, const Group& group,
                      const Group& whole) {
  const auto cells = [](double part, double all, std::string_view amount,
                        std::string_view last) {
    const double fraction = all > 0 ? part / all : 0;
    return StrCat("<span class=number>", amount, "</span>",
                  Meter(fraction, FormatPercent(fraction)), last);
  };
  if (!report.timing) {
    return cells(
        group.flops, whole.flops, FormatFlops(group.flops),
        StrCat("<span class=number>", FormatSize(group.bytes), "</span>"));
  }
  return cells(
      group.ms, whole.ms, FormatTime(group.ms),
      group.limit.empty()
          ? "<span></span>"
          : Meter(group.share(), StrCat(FormatPercent(group.share()),
                                        " <small>", group.limit, "</small>")));
}

std::string_view CostHeadings(const ProgramReport& report) {
  return report.timing ? "<span class=number>time</span><span>of "
                         "all</span><span>of the limit</span>"
                       : "<span class=number>arithmetic</span><span>of "
                         "all</span><span class=number>tensors</span>";
}

std::string KernelList(const ProgramReport& report,
                       const std::vector<Fold>& folds) {
  List list(report);
  for (const Fold& fold : folds) list.Add(fold);
  return StrCat(
      "<div class=\"line heads\"><span></span><span>operators</span><span "
      "class=result>kind and result</span>",
      CostHeadings(report), "</div>\n<div class=list>\n", list.lines(),
      list.Arcs(), "</div>\n");
}

}  // namespace weldnn::cli
