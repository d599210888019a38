#include "tools/cli/measuring/profile.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"

namespace weldnn::cli {
namespace {

void AddStage(ProgramReport stage, std::vector<Constraint> constraints,
              ProgramReport& whole) {
  const int number = ++whole.stages;
  const int first = static_cast<int>(whole.kernels.size());
  for (KernelReport& kernel : stage.kernels) {
    kernel.stage = number;
    kernel.first_input_bytes = 0;  // The stage before may just have made them.
    for (int& source : kernel.summary.sources) source += first;
    whole.kernels.push_back(std::move(kernel));
  }
  for (Constraint& constraint : constraints) {
    constraint.reason =
        absl::StrCat("in stage ", number, ", ", constraint.reason);
    whole.Add(std::move(constraint));
  }
  whole.constant_bytes += stage.constant_bytes;
  whole.workspace_bytes =
      std::max(whole.workspace_bytes, stage.workspace_bytes);
  whole.live_bytes = std::max(whole.live_bytes, stage.live_bytes);
}

}  // namespace

Profile::Profile(Options options)
    : options_(options), report_{"host", {"host"}, options.threads} {}

absl::Status Profile::Record(const RunOnce& run) {
  const Clock::time_point start = run_start_ = Clock::now();
  absl::Status status = run(this);
  run_ms_.push_back(MsUntil(Clock::now()));
  if (options_.trace != nullptr)
    options_.trace->Add("run", absl::StrCat("run ", run_ms_.size()), start);
  return status;
}

bool Profile::RunStep(int step, ThreadPool::Work work, Share share) {
  const Clock::time_point start = Clock::now();
  if (MsUntil(start) > options_.patience_ms) return false;
  if (is_tracing()) {
    options_.trace->RunKernel(first_kernel_ + step, work, share);
  } else {
    share(work);
  }
  steps_[step].time += Clock::now() - start;
  ++steps_[step].calls;
  return true;
}

void Profile::Compiled(Clock::time_point start) {
  run_start_ += Clock::now() - start;
  if (options_.trace != nullptr)
    options_.trace->Add("compile", "compile", start);
}

void Profile::RanRoutine(const std::string& place, const TensorType& result,
                         Clock::time_point start) {
  const Clock::duration time = Clock::now() - start;
  const auto [entry, is_new] = routines_.try_emplace(&place, tallies_.size());
  if (is_tracing()) options_.trace->AddKernel(entry->second, start);
  if (is_new) {
    report_.kernels.push_back(
        {{std::string(kRoutine), {place}, result}, result});
    tallies_.emplace_back();
  }
  Count(entry->second, 1, time);
}

void Profile::StartPlan(const std::shared_ptr<const Plan>& plan) {
  plan_ = plan;
  const auto known = plans_.find(plan);
  first_kernel_ = known != plans_.end() ? known->second : tallies_.size();
  steps_.assign(plan->program().steps.size(), {});
  plan_start_ = Clock::now();
}

void Profile::EndPlan(const Sizing& sizing, bool is_void) {
  if (is_void || (options_.has_stages && steps_.empty())) return;
  const bool is_new = plans_.emplace(plan_, first_kernel_).second;
  if (options_.has_stages && is_tracing()) {
    const int stage =
        is_new ? report_.stages + 1 : report_.kernels[first_kernel_].stage;
    options_.trace->Add("stage", absl::StrCat("stage ", stage), plan_start_);
  }
  if (is_new) AddKernels(sizing);
  const Program& program = sizing.program();
  for (size_t i = 0; i < steps_.size(); ++i) {
    const auto [calls, time] = steps_[i];
    const StepSummary& stated = program.steps[i].summary;
    const OpenSizes::Step* open =
        program.open ? &program.open->steps[i] : nullptr;
    Tally& tally = Count(first_kernel_ + i, calls, time);
    tally.flops += static_cast<double>(calls) *
                   (open ? sizing.values()[open->flops] : stated.flops);
    tally.bytes += static_cast<double>(calls) *
                   (open ? sizing.values()[open->bytes] : stated.bytes);
  }
}

void Profile::AddKernels(const Sizing& sizing) {
  ProgramReport part = Describe(sizing.ToFixed(), options_.threads);
  tallies_.resize(tallies_.size() + part.kernels.size());
  if (options_.has_stages) {
    AddStage(std::move(part), ConstraintsOf(sizing.program()), report_);
  } else {
    report_ = std::move(part);
  }
}

Profile::Tally& Profile::Count(size_t kernel, int64_t calls,
                               Clock::duration time) {
  Tally& tally = tallies_[kernel];
  tally.calls += calls;
  tally.ms.resize(run_ms_.size() + 1);
  tally.ms.back() += Milliseconds(time).count();
  return tally;
}

ProgramReport Profile::Report() const {
  // Random numbers may lead one run another way than the next.
  const auto average = [&](double sum) {
    return std::llround(std::min(sum / std::ssize(run_ms_), 0x1p62));
  };
  ProgramReport report = report_;
  report.timing = TimingOf(run_ms_);
  double flops = 0;
  for (size_t i = 0; i < tallies_.size(); ++i) {
    Tally tally = tallies_[i];
    KernelReport& kernel = report.kernels[i];
    kernel.calls = average(tally.calls);
    kernel.summary.flops = average(tally.flops);
    kernel.summary.bytes = average(tally.bytes);
    tally.ms.resize(run_ms_.size());
    kernel.ms = TimingOf(std::move(tally.ms)).median_ms;
    flops += tally.flops;
  }
  report.flops = average(flops);
  return report;
}

}  // namespace weldnn::cli
