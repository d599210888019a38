// What happened when, as a file in Chrome's JSON trace format, which Perfetto
// opens. One track has the spans of the caller, which nest. Each thread of the
// runs has another, with its share of each step.

#ifndef WELDNN_TOOLS_CLI_MEASURING_TRACE_H_
#define WELDNN_TOOLS_CLI_MEASURING_TRACE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "api/driver/driver.h"
#include "runtime/condition.h"
#include "tools/cli/measuring/timing.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

class Trace {
 public:
  // Once it has so many, it takes no more of kernels and stages.
  static constexpr size_t kMaxSpans = 500'000;

  explicit Trace(int threads) : shares_(threads) {}

  bool is_full() const { return spans_.size() >= kMaxSpans; }

  // These have just ended. A kernel is known by its number in the report.
  void Add(std::string_view category, std::string name,
           Clock::time_point start);
  void AddKernel(size_t kernel, Clock::time_point start);

  // As StepObserver::RunStep.
  void RunKernel(size_t kernel, ThreadPool::Work work,
                 StepObserver::Share share);

  // For CompilerOptions::on_progress.
  void NoteProgress(const Progress& progress);

  absl::Status Write(const std::filesystem::path& path, std::string_view title,
                     const ProgramReport& report) const;

 private:
  struct Span {
    Clock::time_point start;
    Clock::time_point end;
    // With no category, it is a kernel's.
    std::string_view category;
    std::string name;
    size_t kernel = 0;
    int thread = -1;  // If it is a share, which then has so many tasks.
    int64_t tasks = 0;
  };
  // Of the step that is running.
  struct alignas(kFalseSharingBytes) Share {
    Clock::time_point start;
    Clock::time_point end;
    int64_t tasks = 0;
  };

  const Clock::time_point origin_ = Clock::now();
  std::deque<Span> spans_;
  std::vector<Share> shares_;  // One for each thread.
  // Of the compile that is going on: its last phase, and when that was heard
  // of.
  std::string phase_;
  size_t jobs_done_ = 0;
  Clock::time_point heard_;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_MEASURING_TRACE_H_
