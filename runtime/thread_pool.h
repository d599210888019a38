// Shares a range of tasks between threads, cheaply enough for steps that take
// only microseconds.
//
// Each thread starts on its own contiguous share, the same fraction of the
// range every time, so that a core stays on the rows that it wrote in the step
// before. It claims half of what is left of its share at a time, and then
// steals in the same way from the far end of the others'. A call ends when its
// tasks are done: it never waits for a worker that has claimed none.
//
// A forked child starts workers of its own when it first has work to share.

#ifndef WELDNN_RUNTIME_THREAD_POOL_H_
#define WELDNN_RUNTIME_THREAD_POOL_H_

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "runtime/condition.h"

namespace weldnn {

class ThreadPool {
 public:
  static constexpr int kMaxThreads = 1024;

  // Runs the tasks [begin, end), where begin < end. Within one ParallelFor, no
  // two calls that overlap in time have the same `thread`; the caller's is 0.
  using Work = absl::FunctionRef<void(int thread, int64_t begin, int64_t end)>;

  // `threads` counts the caller, and 0 stands for all the usable CPUs.
  static absl::StatusOr<std::unique_ptr<ThreadPool>> Create(int threads);

  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int threads() const { return threads_; }

  // Runs each of the tasks [0, tasks) once, and allocates nothing. Any thread
  // may call this at any time, from `work` too: a caller that finds the pool
  // busy does its tasks alone.
  //
  // A claimed range cannot be stolen. For tasks of very unequal cost, pass
  // threads() and let `work` draw them from a counter.
  void ParallelFor(int64_t tasks, Work work);

 private:
  struct Job;
  struct Share;

  ThreadPool(int threads, std::chrono::microseconds spin);

  // Returns an errno, or 0.
  int StartWorkers();
  void Serve();
  void Participate(int thread);
  void Drain(Share& share, int thread);

  int threads_;
  std::vector<Share> shares_;  // One for each thread.
  std::vector<pthread_t> workers_;
  uint32_t workers_generation_ = 0;  // Of the process that they run in.
  std::atomic<int> started_ = 0;
  std::atomic<bool> stopping_ = false;
  Condition posted_;
  Condition finished_;
  // The ProcessGeneration of the caller whose job it is serving, or 0.
  alignas(kFalseSharingBytes) std::atomic<uint32_t> busy_in_ = 0;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_THREAD_POOL_H_
