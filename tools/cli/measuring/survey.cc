#include "tools/cli/measuring/survey.h"

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/cpu_features.h"
#include "base/status.h"
#include "runtime/cpu_count.h"
#include "tools/cli/measuring/bare_run.h"
#include "tools/cli/measuring/floors.h"
#include "tools/cli/measuring/profile.h"
#include "tools/cli/print.h"
#include "tools/cli/running/runner.h"

namespace weldnn::cli {
namespace {

// With so many, the median is not that of the first, cold run.
constexpr size_t kFewRuns = 3;
constexpr size_t kMaxRuns = 1000;
// GOP/s for a thread: more than any core does.
constexpr double kBeyondAnyCore = 2000;

double PatienceMs(double seconds) {
  return 10'000 * (seconds > 0 ? seconds : 1);
}

absl::Status TooLong(double seconds) {
  return absl::DeadlineExceededError(
      absl::StrFormat("a run takes more than %s; allow more with --seconds",
                      FormatTime(PatienceMs(seconds))));
}

void SetUntimed(std::string_view reason, ProgramReport& report) {
  report.untimed = reason;
  Notice(absl::StrCat("there are no times: ", reason));
}

absl::Status CheckRunsHere(const Program& program) {
  const InstructionSet host = HostInstructionSet();
  const auto& [architecture, features] = program.instructions;
  if (architecture == host.architecture &&
      std::ranges::all_of(features, [&](const auto& x) { return host.Has(x); }))
    return absl::OkStatus();
  return Invalid("this CPU cannot run code for ", program.target);
}

// Allocating would succeed, and the system end the process later.
absl::Status CheckFitsMemory(const Model& model, double other_bytes) {
  double bytes = other_bytes;
  for (const Port& port : model.ports) {
    if (CheckLimits(port.type).ok()) bytes += port.type.byte_size();
  }
  if (bytes <= 0.5 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "a run would take more than half of this machine's memory");
}

absl::Status RecordRuns(const Model& model, const RunOnce& run, double seconds,
                        Profile& profile) {
  const std::vector<double>& ms = profile.run_ms();
  for (double total = 0; ms.size() < kMaxRuns;) {
    const absl::Status status = profile.Record(run);
    if (absl::IsCancelled(status)) return TooLong(seconds);
    if (!status.ok() && model.inputs.size() < model.ports.size()) {
      return Invalid(status.message(),
                     "; that was on made-up inputs, so give sizes with --dim "
                     "or inputs with --input");
    }
    WELDNN_RETURN_IF_ERROR(status);
    total += ms.back();
    const bool can_afford_more = total + ms.back() < PatienceMs(seconds);
    if (seconds == 0 || (total >= 1000 * seconds &&
                         (ms.size() >= kFewRuns || !can_afford_more)))
      break;
  }
  return absl::OkStatus();
}

// One kernel cannot be stopped, so a hopeless run is not begun.
absl::Status CheckIsFeasible(const Model& model, const Sizing& sizing,
                             int threads, double seconds) {
  const ProgramReport report = Describe(sizing.ToFixed(), threads);
  const int cores = std::min(threads, UsableCpuCount());
  if (BillionsPerSecond(report.flops, PatienceMs(seconds)) >
      cores * kBeyondAnyCore)
    return TooLong(seconds);
  double bytes = report.workspace_bytes;
  for (size_t i = 0; i < report.outputs.size(); ++i)
    bytes += sizing.output(i).byte_size();
  return CheckFitsMemory(model, bytes);
}

absl::StatusOr<ProgramReport> TimeProgram(const Model& model, Program program,
                                          int threads, double seconds) {
  WELDNN_RETURN_IF_ERROR(CheckRunsHere(program));
  TellOfGuessedSizes(model);
  WELDNN_ASSIGN_OR_RETURN(const Context context, Context::Create({threads}));
  WELDNN_ASSIGN_OR_RETURN(
      CompiledGraph loaded,
      Internals::Load(Internals::Site(context), std::move(program),
                      /*shares=*/true));
  const auto plan = std::make_shared<const Plan>(Plan{{std::move(loaded)}});
  WELDNN_ASSIGN_OR_RETURN(Sizing sizing, SizingOf(plan->program(), model));
  WELDNN_RETURN_IF_ERROR(CheckIsFeasible(model, sizing, threads, seconds));

  WELDNN_ASSIGN_OR_RETURN(RunInputs inputs, RunInputs::Of(model));
  WELDNN_ASSIGN_OR_RETURN(
      const RunOnce run, BareRun({plan, std::move(sizing)}, std::move(inputs)));
  Profile profile({.threads = threads, .patience_ms = PatienceMs(seconds)});
  WELDNN_RETURN_IF_ERROR(RecordRuns(model, run, seconds, profile));
  ProgramReport report = profile.Report();
  WELDNN_RETURN_IF_ERROR(AddFloors(report));
  return report;
}

}  // namespace

void AddTimes(const Model& model, Program program, double seconds,
              ProgramReport& report) {
  absl::StatusOr<ProgramReport> timed =
      TimeProgram(model, std::move(program), report.threads, seconds);
  if (!timed.ok()) return SetUntimed(timed.status().message(), report);
  // The shapes stay formulas.
  for (size_t i = 0; i < report.kernels.size(); ++i)
    timed->kernels[i].result = report.kernels[i].result;
  report.kernels = std::move(timed->kernels);
  report.flops = timed->flops;
  report.timing = timed->timing;
  report.limits = std::move(timed->limits);
  report.run_sizes = HintsOf(Hinted(model.types, model.shapes()));
}

absl::StatusOr<ProgramReport> DescribeStages(Model model,
                                             const CompilerFlags& compiler,
                                             double seconds) {
  WELDNN_RETURN_IF_ERROR(CheckFitsMemory(model, 0));
  const Model inputs = {
      .ports = model.ports, .types = model.types, .inputs = model.inputs};
  WELDNN_ASSIGN_OR_RETURN(Runner runner,
                          Runner::Create(std::move(model), compiler));
  WELDNN_ASSIGN_OR_RETURN(const RunOnce run, runner.ForTiming());
  Profile profile({.threads = compiler.options.threads,
                   .has_stages = true,
                   .patience_ms = PatienceMs(seconds)});
  absl::Status status = RecordRuns(inputs, run, seconds, profile);
  ProgramReport report = profile.Report();
  if (!status.ok() && report.kernels.empty()) return status;

  const PortTypes types = Hinted(inputs.types, inputs.shapes());
  for (const auto& [name, type] : types) report.inputs.push_back({name, type});
  for (const auto& [name, options] : SymbolsOf(types))
    report.symbols.push_back({name, options});
  for (const Tensor& output : runner.outputs()) {
    report.outputs.push_back(
        {runner.signature().outputs[report.outputs.size()].name, output.type});
  }
  if (status.ok() && seconds > 0) {
    WELDNN_RETURN_IF_ERROR(AddFloors(report));
    return report;
  }
  report.timing.reset();
  for (KernelReport& kernel : report.kernels) kernel.ms.reset();
  if (!status.ok()) {
    SetUntimed(absl::StrCat(status.message(),
                            ". Only the stages up to there are listed"),
               report);
  }
  return report;
}

}  // namespace weldnn::cli
