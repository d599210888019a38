#include "tools/cli/report/report_text.h"

#include <iterator>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace weldnn::cli {
namespace {

// A table of the kernels, with the columns that `costs` gives in its middle.
template <typename Costs>
void PrintKernelTable(const ProgramReport& report, const Row& headings,
                      Costs costs) {
  std::vector<Row> rows = {{"#", "kind", "result", "operators"}};
  rows[0].insert(rows[0].end() - 1, headings.begin(), headings.end());
  for (const KernelReport& kernel : report.kernels) {
    const StepSummary& summary = kernel.summary;
    Row row = {absl::StrCat(rows.size() - 1), summary.kind,
               kernel.result.ToString()};
    if (kernel.calls > 1) absl::StrAppend(&row[1], " x", kernel.calls);
    for (const std::string& cell : costs(kernel)) row.push_back(cell);
    row.push_back(absl::StrJoin(summary.operators, " + "));
    if (kernel.stage > 0)
      absl::StrAppend(&row[0], " (stage ", kernel.stage, ")");
    rows.push_back(row);
  }
  PrintTable(absl::StrCat(report.stages > 0 ? "<" : ">", "<<",
                          std::string(headings.size(), '>'), "<"),
             rows);
}

void PrintProfile(const ProgramReport& report) {
  double total_ms = 0;
  for (const KernelReport& kernel : report.kernels) {
    total_ms += kernel.ms.value_or(0);
  }
  PrintKernelTable(
      report, {"ms", "%", "GFLOP/s", "GB/s"}, [&](const KernelReport& kernel) {
        const double ms = kernel.ms.value_or(0);
        return Row{
            absl::StrFormat("%.4f", ms),
            absl::StrFormat("%.1f", total_ms > 0 ? 100 * ms / total_ms : 0),
            absl::StrFormat("%.1f",
                            BillionsPerSecond(kernel.summary.flops, ms)),
            absl::StrFormat("%.1f",
                            BillionsPerSecond(kernel.summary.bytes, ms))};
      });
}

void PrintUnfused(const ProgramReport& report) {
  std::vector<Row> rows = {{"#", "is read by", "which is not in it, because"}};
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    for (const auto& [op, reason] : report.kernels[i].summary.unfused)
      rows.push_back({absl::StrCat(i), op, reason});
  }
  if (rows.size() == 1) return;
  PrintTable("><<", rows);
  PrintLine();
}

void PrintWhyFloats(const ProgramReport& report) {
  std::vector<Row> rows = {
      {"#", "is quantized, but multiplies floats, because"}};
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    const std::string& reason = report.kernels[i].summary.why_floats;
    if (!reason.empty()) rows.push_back({absl::StrCat(i), reason});
  }
  if (rows.size() == 1) return;
  PrintTable("><", rows);
  PrintLine();
}

std::string FormatMegaflops(int64_t flops) {
  return absl::StrFormat("%.2f", static_cast<double>(flops) / 1e6);
}

}  // namespace

std::vector<Row> SummaryRows(const ProgramReport& report) {
  std::string target = report.target;
  if (report.targets.size() > 1)
    absl::StrAppend(&target, ", of ", absl::StrJoin(report.targets, ", "));
  std::string scope;
  if (report.stages > 0) {
    scope = ", in the " + FormatCount(report.stages, "stage") + " that ran";
  } else if (!report.symbols.empty() && !report.timing) {
    scope = " at the hints";
  }
  std::vector<Row> rows = {
      {"target", target},
      {"kernels", absl::StrCat(report.kernels.size(), ", with ",
                               FormatMegaflops(report.flops), " MFLOP", scope)},
      {"workspace",
       absl::StrCat(FormatBytes(report.workspace_bytes), " for ",
                    FormatCount(report.threads, "thread"), "; at most ",
                    FormatBytes(report.live_bytes), " live")},
      {"constants", FormatBytes(report.constant_bytes)},
      {"code", report.code_bytes > 0 || report.kernels.empty()
                   ? FormatBytes(report.code_bytes)
                   : "shared with other programs"}};
  if (!report.precision.empty())
    rows.push_back({"precision", report.precision});
  return rows;
}

std::vector<Row> SizeRows(const ProgramReport& report) {
  std::vector<Row> rows;
  for (const auto& [name, options] : report.symbols) {
    std::string text = absl::StrCat(name, ", tuned for ", options.hint);
    if (options.min > 1) absl::StrAppend(&text, ", at least ", options.min);
    if (options.max < kMaxDimension)
      absl::StrAppend(&text, ", at most ", options.max);
    const auto size = report.run_sizes.find(name);
    if (size != report.run_sizes.end() && size->second != options.hint)
      absl::StrAppend(&text, "; timed at ", size->second);
    rows.push_back({"size", text});
  }
  for (const Constraint& demand : report.demands)
    rows.push_back({"demand", demand.ToString(), demand.reason});
  for (const Constraint& guard : report.guards)
    rows.push_back({"guard", guard.ToString(), guard.reason});
  for (const ProgramReport& other : report.others) {
    std::vector<std::string> parts;
    for (const auto& [name, type] : other.inputs)
      parts.push_back(name + type.shape.ToString());
    for (const Constraint& guard : other.guards)
      parts.push_back(guard.ToString());
    rows.push_back(
        {"else", absl::StrCat(FormatCount(std::ssize(other.kernels), "kernel"),
                              " for ", absl::StrJoin(parts, ", "))});
  }
  return rows;
}

std::vector<Row> LimitRows(const MachineLimits& limits) {
  std::vector<Row> rows = {
      {"CPU", limits.cpu + ", on " + FormatCount(limits.threads, "thread")}};
  if (limits.was_busy)
    rows.push_back({"busy", "with other work, so these may be too low"});
  for (const auto& [factors, gops] : limits.gops)
    rows.push_back({factors, absl::StrFormat("%.0f GOP/s", gops)});
  for (const auto& [bytes, reading] : limits.reading) {
    rows.push_back(
        {reading.level, absl::StrFormat("%.1f GB/s, reading %s", reading.gbps,
                                        FormatBytes(bytes))});
  }
  return rows;
}

void PrintKernels(const ProgramReport& report) {
  PrintKernelTable(report, {"MFLOP"}, [](const KernelReport& kernel) {
    return Row{FormatMegaflops(kernel.summary.flops)};
  });
}

void PrintText(const ProgramReport& report) {
  std::vector<Row> ports;
  for (const auto& [name, type] : report.inputs)
    ports.push_back({"input", name, type.ToString()});
  for (const auto& [name, type] : report.outputs)
    ports.push_back({"output", name, type.ToString()});
  PrintTable("<<<", ports);
  PrintLine();
  if (std::vector<Row> sizes = SizeRows(report); !sizes.empty()) {
    for (Row& row : sizes)
      row = {row[0], absl::StrJoin(row.begin() + 1, row.end(), ": ")};
    PrintTable("<<", sizes);
    PrintLine();
  }
  PrintKernels(report);
  PrintLine();
  PrintUnfused(report);
  PrintWhyFloats(report);
  PrintTable("<<", SummaryRows(report));
}

void PrintText(const BenchReport& report) {
  if (report.program.timing) {
    PrintProfile(report.program);
    PrintLine();
    PrintWhyFloats(report.program);
  }
  const Timing& timing = report.timing;
  PrintTable("<<",
             {{"load", absl::StrFormat(
                           "%s (read %s, %s %s)", FormatTime(report.load_ms()),
                           FormatTime(report.read_ms),
                           report.cached ? "load compiled code" : "compile",
                           FormatTime(report.compile_ms))},
              {"median",
               absl::StrFormat(
                   "%s on %s, %.1f GFLOP/s", FormatTime(timing.median_ms),
                   FormatCount(report.program.threads, "thread"),
                   BillionsPerSecond(report.program.flops, timing.median_ms))},
              {"spread", absl::StrFormat("min %s, p90 %s, max %s over %s",
                                         FormatTime(timing.min_ms),
                                         FormatTime(timing.p90_ms),
                                         FormatTime(timing.max_ms),
                                         FormatCount(timing.runs, "run"))}});
}

}  // namespace weldnn::cli
