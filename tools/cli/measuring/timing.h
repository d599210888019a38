// Times whole runs of a model.

#ifndef WELDNN_TOOLS_CLI_MEASURING_TIMING_H_
#define WELDNN_TOOLS_CLI_MEASURING_TIMING_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "api/session/observer.h"

namespace weldnn::cli {

using Clock = CallObserver::Clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

class Stopwatch {
 public:
  double ms() const { return Milliseconds(Clock::now() - start_).count(); }

 private:
  Clock::time_point start_ = Clock::now();
};

struct TimingPlan {
  static constexpr int kMaxRuns = 1'000'000;

  int warmup = 3;  // Runs that are not timed.
  int runs = 0;    // 0: as many as take `seconds`, and a few at least.
  double seconds = 1;
};

struct Timing {
  int64_t runs = 0;
  double min_ms = 0;
  double median_ms = 0;
  double mean_ms = 0;
  double p90_ms = 0;
  double max_ms = 0;
};

// Of at least one time.
Timing TimingOf(std::vector<double> ms);

// Runs a model once, on the same inputs each time. The observer may be null.
using RunOnce = std::function<absl::Status(CallObserver*)>;

absl::StatusOr<Timing> TimeRuns(const RunOnce& run, const TimingPlan& plan);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_MEASURING_TIMING_H_
