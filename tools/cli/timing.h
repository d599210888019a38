// Times a model, as a whole and step by step.

#ifndef WELDNN_TOOLS_CLI_TIMING_H_
#define WELDNN_TOOLS_CLI_TIMING_H_

#include <chrono>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"

namespace weldnn::cli {

class Runner;

using Milliseconds = std::chrono::duration<double, std::milli>;

class Stopwatch {
 public:
  double ms() const {
    return Milliseconds(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ =
      std::chrono::steady_clock::now();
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

absl::StatusOr<Timing> TimeRuns(Runner& runner, const TimingPlan& plan);

// After TimeRuns: each step's median over at most `runs` further runs, in ms.
absl::StatusOr<std::vector<double>> TimeSteps(Runner& runner, int64_t runs);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_TIMING_H_
