#include "tools/cli/measuring/timing.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/status.h"

namespace weldnn::cli {
namespace {

// With fewer, one disturbed run moves the median.
constexpr int kMinRuns = 5;

bool IsDone(const TimingPlan& plan, int64_t runs, const Stopwatch& total) {
  if (plan.runs > 0) return runs == plan.runs;
  return runs == TimingPlan::kMaxRuns ||
         (runs >= kMinRuns && !std::isless(total.ms(), 1000 * plan.seconds));
}

}  // namespace

Timing TimingOf(std::vector<double> ms) {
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

absl::StatusOr<Timing> TimeRuns(const RunOnce& run, const TimingPlan& plan) {
  for (int i = 0; i < plan.warmup; ++i) WELDNN_RETURN_IF_ERROR(run(nullptr));
  std::vector<double> ms;
  for (const Stopwatch total; !IsDone(plan, std::ssize(ms), total);) {
    const Stopwatch stopwatch;
    WELDNN_RETURN_IF_ERROR(run(nullptr));
    ms.push_back(stopwatch.ms());
  }
  return TimingOf(std::move(ms));
}

}  // namespace weldnn::cli
