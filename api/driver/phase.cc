#include "api/driver/phase.h"

#include <algorithm>
#include <mutex>
#include <optional>

#include "base/memory_budget.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "runtime/cpu_count.h"
#include "runtime/thread_pool.h"

namespace weldnn {

absl::Status Phase::operator()(size_t count, Job job) const {
  std::mutex mutex;
  absl::Status status;
  size_t started = 0;
  size_t done = 0;
  // Takes note of how the thread's last job ended, if it had one.
  const auto next = [&](const std::optional<absl::Status>& last) {
    const std::lock_guard lock(mutex);
    if (last) {
      ++done;
      status.Update(*last);
    }
    if (status.ok() && options.on_progress)
      status = CatchOutOfMemory(
          [&] { return options.on_progress({name, done, count}); });
    return status.ok() && started < count ? started++ : count;
  };

  const size_t threads =
      options.compile_threads > 0 ? options.compile_threads : UsableCpuCount();
  WELDNN_ASSIGN_OR_RETURN(
      const auto pool,
      ThreadPool::Create(static_cast<int>(std::clamp<size_t>(
          std::min(threads, count), 1, ThreadPool::kMaxThreads))));
  MemoryBudget* budget = MemoryBudget::Current();
  pool->ParallelFor(pool->threads(), [&](int, int64_t, int64_t) {
    const MemoryBudget::Scope scope(budget);
    for (size_t i = next(std::nullopt); i < count;)
      i = next(CatchOutOfMemory([&] { return job(i); }));
  });
  return status;
}

}  // namespace weldnn
