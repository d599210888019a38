// Finds out what the runs of a model do, and how long each kernel takes.

#ifndef WELDNN_TOOLS_CLI_MEASURING_PROFILE_H_
#define WELDNN_TOOLS_CLI_MEASURING_PROFILE_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "api/session/observer.h"
#include "tools/cli/measuring/timing.h"
#include "tools/cli/measuring/trace.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

class Profile : private CallObserver {
 public:
  struct Options {
    int threads;
    bool has_stages = false;
    // A run that takes longer, without its compiles, fails as kCancelled.
    double patience_ms = INFINITY;
    Trace* trace = nullptr;
  };

  explicit Profile(Options options);

  // What a run that fails has done is kept too.
  absl::Status Record(const RunOnce& run);

  // Of each run, without its compiles.
  const std::vector<double>& run_ms() const { return run_ms_; }

  // After a run. Kernels come in the order of their first calls, with the
  // shapes of those. A loop's are listed once, with all its trips.
  ProgramReport Report() const;

 private:
  struct Tally {
    double calls = 0;
    double flops = 0;
    double bytes = 0;
    std::vector<double> ms;  // In each run.
  };
  struct StepTally {
    int64_t calls = 0;
    Clock::duration time = {};
  };

  bool RunStep(int step, ThreadPool::Work work, Share share) override;
  void Compiled(Clock::time_point start) override;
  void RanRoutine(const std::string& place, const TensorType& result,
                  Clock::time_point start) override;
  void StartPlan(const std::shared_ptr<const Plan>& plan) override;
  void EndPlan(const Sizing& sizing, bool is_void) override;
  bool WantsStop() override {
    return MsUntil(Clock::now()) > options_.patience_ms;
  }

  double MsUntil(Clock::time_point time) const {
    return Milliseconds(time - run_start_).count();
  }
  bool is_tracing() const {
    return options_.trace != nullptr && !options_.trace->is_full();
  }
  void AddKernels(const Sizing& sizing);
  Tally& Count(size_t kernel, int64_t calls, Clock::duration time);

  const Options options_;
  ProgramReport report_;        // But for the figures that are tallied.
  std::vector<Tally> tallies_;  // One for each of its kernels.
  std::vector<double> run_ms_;
  Clock::time_point run_start_;  // Each compile moves it on.
  // The number of its first kernel.
  std::map<std::shared_ptr<const Plan>, size_t> plans_;
  std::map<const std::string*, size_t> routines_;

  // Of the plan that is running.
  std::shared_ptr<const Plan> plan_;
  size_t first_kernel_ = 0;
  Clock::time_point plan_start_;
  std::vector<StepTally> steps_;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_MEASURING_PROFILE_H_
