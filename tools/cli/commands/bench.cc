// weldnn bench

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/measuring/profile.h"
#include "tools/cli/measuring/trace.h"
#include "tools/cli/print.h"
#include "tools/cli/report/report_json.h"
#include "tools/cli/report/report_text.h"
#include "tools/cli/running/runner.h"

namespace weldnn::cli {
namespace {

// A profile keeps a time for each step of each run.
constexpr int64_t kMaxProfiledRuns = 200;
constexpr int kTracedRuns = 10;

// Tells `trace` of the steps on the way.
absl::StatusOr<Runner> Load(const ModelFlags& flags, CompilerFlags compiler,
                            Trace& trace, BenchReport& report) {
  Clock::time_point start = Clock::now();
  WELDNN_ASSIGN_OR_RETURN(
      Model model, LoadModel(flags, {.may_stage = true, .is_timed = true}));
  trace.Add("load", "read", start);
  report.read_ms = model.read_ms;

  compiler.options.on_progress = [&trace](const Progress& progress) {
    trace.NoteProgress(progress);
    return absl::OkStatus();
  };
  start = Clock::now();
  WELDNN_ASSIGN_OR_RETURN(Runner runner,
                          Runner::Create(std::move(model), compiler));
  trace.Add("load",
            runner.has_stages()   ? "cut into stages"
            : runner.was_cached() ? "load compiled code"
                                  : "compile",
            start);
  report.compile_ms = runner.compile_ms();
  return runner;
}

}  // namespace

absl::Status Bench(const ModelFlags& model_flags, const CompilerFlags& compiler,
                   const BenchFlags& flags) {
  WELDNN_RETURN_IF_ERROR(CheckIsNotModel(model_flags, flags.trace, "--trace"));
  const int threads = compiler.options.threads;
  const bool traces = !flags.trace.empty();
  BenchReport report;
  Trace trace(threads);
  WELDNN_ASSIGN_OR_RETURN(Runner runner,
                          Load(model_flags, compiler, trace, report));
  WELDNN_ASSIGN_OR_RETURN(const RunOnce run, runner.ForTiming());

  Profile first({.threads = threads,
                 .has_stages = runner.has_stages(),
                 .trace = traces ? &trace : nullptr});
  if (runner.has_stages()) {
    const Stopwatch compiling;
    WELDNN_RETURN_IF_ERROR(first.Record(run));
    report.compile_ms = compiling.ms();
  }
  report.cached = runner.was_cached();
  report.program = runner.has_stages() ? first.Report()
                                       : Describe(runner.program(), threads);
  report.program.timing.reset();
  if (traces) {
    const size_t runs = flags.plan.runs > 0 ? flags.plan.runs : kTracedRuns;
    while (first.run_ms().size() < runs && !trace.is_full())
      WELDNN_RETURN_IF_ERROR(first.Record(run));
    if (trace.is_full()) {
      Notice(absl::StrCat("the trace ends after ", Trace::kMaxSpans,
                          " spans, in run ", first.run_ms().size()));
    }
    WELDNN_RETURN_IF_ERROR(trace.Write(
        flags.trace, model_flags.path.filename().string(), first.Report()));
  }

  WELDNN_ASSIGN_OR_RETURN(report.timing, TimeRuns(run, flags.plan));
  if (flags.profile) {
    Profile profile({threads, runner.has_stages()});
    for (int i = 0; i < std::min(report.timing.runs, kMaxProfiledRuns); ++i)
      WELDNN_RETURN_IF_ERROR(profile.Record(run));
    report.program = profile.Report();
  }
  flags.json ? PrintJson(report) : PrintText(report);
  return absl::OkStatus();
}

}  // namespace weldnn::cli
