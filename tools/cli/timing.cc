#include "tools/cli/timing.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/status.h"
#include "tools/cli/runner.h"

namespace weldnn::cli {
namespace {

// With fewer, one disturbed run moves the median.
constexpr int kMinRuns = 5;
// A profile keeps a time for each step of each run.
constexpr int64_t kMaxProfiledRuns = 200;

Timing Summarize(std::vector<double> ms) {
  std::ranges::sort(ms);
  const int64_t runs = std::ssize(ms);
  return {
      .runs = runs,
      .min_ms = ms.front(),
      .median_ms = std::midpoint(ms[(runs - 1) / 2], ms[runs / 2]),
      .mean_ms = std::reduce(ms.begin(), ms.end()) / static_cast<double>(runs),
      .p90_ms = ms[runs * 9 / 10],
      .max_ms = ms.back()};
}

bool IsDone(const TimingPlan& plan, int64_t runs, const Stopwatch& total) {
  if (plan.runs > 0) return runs == plan.runs;
  return runs == TimingPlan::kMaxRuns ||
         (runs >= kMinRuns && !std::isless(total.ms(), 1000 * plan.seconds));
}

}  // namespace

absl::StatusOr<Timing> TimeRuns(Runner& runner, const TimingPlan& plan) {
  for (int i = 0; i < plan.warmup; ++i)
    WELDNN_RETURN_IF_ERROR(runner.RunBare());
  std::vector<double> ms;
  for (const Stopwatch total; !IsDone(plan, std::ssize(ms), total);) {
    const Stopwatch stopwatch;
    WELDNN_RETURN_IF_ERROR(runner.RunBare());
    ms.push_back(stopwatch.ms());
  }
  return Summarize(std::move(ms));
}

absl::StatusOr<std::vector<double>> TimeSteps(Runner& runner, int64_t runs) {
  const size_t steps = runner.program().steps.size();
  std::vector<std::vector<double>> samples(steps);
  for (int64_t run = 0; run < std::min(runs, kMaxProfiledRuns); ++run) {
    std::vector<std::chrono::nanoseconds> times(steps);
    WELDNN_RETURN_IF_ERROR(runner.RunBare(absl::MakeSpan(times)));
    for (size_t i = 0; i < steps; ++i) {
      samples[i].push_back(Milliseconds(times[i]).count());
    }
  }
  std::vector<double> medians(steps);
  for (size_t i = 0; i < steps; ++i) {
    medians[i] = Summarize(samples[i]).median_ms;
  }
  return medians;
}

}  // namespace weldnn::cli
