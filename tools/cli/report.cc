#include "tools/cli/report.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "runtime/executable.h"
#include "tools/cli/print.h"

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
    rows.push_back(row);
  }
  PrintTable(absl::StrCat("><<", std::string(headings.size(), '>'), "<"), rows);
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

int64_t Saturated(Checked count) { return count.value().value_or(INT64_MAX); }

std::string FormatMegaflops(int64_t flops) {
  return absl::StrFormat("%.2f", static_cast<double>(flops) / 1e6);
}

}  // namespace

ProgramReport Describe(const Program& program, int threads) {
  ProgramReport report = {
      .target = program.target,
      .targets = {program.target},
      .threads = threads,
      .workspace_bytes = WorkspaceBytes(program, threads),
      .live_bytes = program.live_bytes + threads * program.scratch_bytes,
      .code_bytes = std::ssize(program.code)};
  for (size_t i = 0; i < program.inputs.size(); ++i)
    report.inputs.push_back({program.inputs[i].name, InputType(program, i)});
  for (size_t i = 0; i < program.outputs.size(); ++i)
    report.outputs.push_back({program.outputs[i].name, OutputType(program, i)});
  if (program.open) report.symbols = program.open->formulas.symbols;
  for (const Constraint& constraint : ConstraintsOf(program)) {
    const bool is_guard = constraint.kind == Constraint::Kind::kGuard;
    (is_guard ? report.guards : report.demands).push_back(constraint);
  }
  for (const Buffer& constant : program.constants) {
    report.constant_bytes += constant.size();
  }
  for (const Step& step : program.steps) {
    report.kernels.push_back(
        {.summary = step.summary,
         .result = ResultType(program, report.kernels.size()),
         .tasks = step.tasks,
         .parallel = step.parallel});
  }
  for (const Repeat& repeat : program.repeats) {
    for (int i = repeat.begin; i < repeat.end; ++i) {
      report.kernels[i].calls = repeat.count;
    }
  }
  for (KernelReport& kernel : report.kernels) {
    StepSummary& summary = kernel.summary;
    summary.flops = Saturated(Checked(summary.flops) * kernel.calls);
    summary.bytes = Saturated(Checked(summary.bytes) * kernel.calls);
    report.flops = Saturated(Checked(report.flops) + summary.flops);
  }
  return report;
}

bool MultipliesBFloat16(const Program& program) {
  return std::ranges::any_of(program.steps, [](const Step& step) {
    return step.summary.kind.ends_with("-bfloat16");
  });
}

std::vector<Row> SummaryRows(const ProgramReport& report) {
  std::string target = report.target;
  if (report.targets.size() > 1)
    absl::StrAppend(&target, ", of ", absl::StrJoin(report.targets, ", "));
  std::vector<Row> rows = {
      {"target", target},
      {"kernels", absl::StrCat(report.kernels.size(), ", with ",
                               FormatMegaflops(report.flops), " MFLOP",
                               report.symbols.empty() ? "" : " at the hints")},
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
    rows.push_back({"size", text});
  }
  for (const Constraint& demand : report.demands)
    rows.push_back({"demand", demand.ToString() + ": " + demand.reason});
  for (const Constraint& guard : report.guards)
    rows.push_back({"guard", guard.ToString() + ": " + guard.reason});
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
  if (const std::vector<Row> sizes = SizeRows(report); !sizes.empty()) {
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
  if (report.profiled) {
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
