// weldnn bench

#include <utility>
#include <vector>

#include "base/status.h"
#include "tools/cli/commands.h"
#include "tools/cli/report.h"
#include "tools/cli/runner.h"

namespace weldnn::cli {

absl::Status Bench(const ModelFlags& model_flags, const CompilerFlags& compiler,
                   const BenchFlags& flags) {
  WELDNN_ASSIGN_OR_RETURN(Model model,
                          LoadModel(model_flags, {.may_stage = true}));
  const double read_ms = model.read_ms;
  WELDNN_ASSIGN_OR_RETURN(Runner runner,
                          Runner::Create(std::move(model), compiler));
  WELDNN_RETURN_IF_ERROR(runner.PrepareForTiming());
  BenchReport report = {
      .program = Describe(runner.program(), compiler.options.threads),
      .profiled = flags.profile,
      .read_ms = read_ms,
      .compile_ms = runner.compile_ms(),
      .cached = runner.was_cached()};

  WELDNN_ASSIGN_OR_RETURN(report.timing, TimeRuns(runner, flags.plan));
  if (flags.profile) {
    WELDNN_ASSIGN_OR_RETURN(const std::vector<double> ms,
                            TimeSteps(runner, report.timing.runs));
    for (size_t i = 0; i < ms.size(); ++i) report.program.kernels[i].ms = ms[i];
  }
  flags.json ? PrintJson(report) : PrintText(report);
  return absl::OkStatus();
}

}  // namespace weldnn::cli
