#include "runtime/thread_pool.h"

#include <algorithm>
#include <optional>
#include <system_error>

#include "base/arithmetic.h"
#include "base/fork.h"
#include "base/status.h"
#include "runtime/cpu_count.h"

namespace weldnn {
namespace {

// Tasks are claimed in grains. With this many to a share, a thread makes seven
// calls at most, and threads end within about 1% of each other.
constexpr int64_t kGrainsPerShare = 64;

// Covers most waits within a run. It is kept short because the thread that is
// waited for may need this very CPU.
constexpr std::chrono::microseconds kSpin(100);

struct alignas(uint64_t) Grains {
  int32_t begin = 0;
  int32_t end = 0;

  int32_t size() const { return end - begin; }
};

// Takes half of `unclaimed`, from its front or from its back.
std::optional<Grains> Claim(std::atomic<Grains>& unclaimed, bool front) {
  Grains all = unclaimed.load(std::memory_order_relaxed);
  while (all.size() > 0) {
    const int32_t kept = all.size() / 2;
    const int32_t cut = front ? all.end - kept : all.begin + kept;
    const Grains head = {all.begin, cut};
    const Grains tail = {cut, all.end};
    if (unclaimed.compare_exchange_weak(all, front ? tail : head,
                                        std::memory_order_acquire,
                                        std::memory_order_relaxed)) {
      return front ? head : tail;
    }
  }
  return std::nullopt;
}

}  // namespace

// One call of ParallelFor. It lives on the caller's stack, so a thread may
// touch it only while it holds grains that it has not yet counted as finished.
struct alignas(kFalseSharingBytes) ThreadPool::Job {
  Work work;
  int64_t tasks;
  int64_t grains;
  std::atomic<int64_t> unfinished;

  // grain * tasks / grains, which could overflow as written.
  int64_t FirstTask(int64_t grain) const {
    return grain * (tasks / grains) + grain * (tasks % grains) / grains;
  }
};

// `job` is read only after a claim has succeeded. So a worker that was held up
// for several jobs needs no check: whatever it claims is of the current one.
struct alignas(kFalseSharingBytes) ThreadPool::Share {
  std::atomic<Grains> unclaimed;
  Job* job = nullptr;
};

ThreadPool::ThreadPool(int threads, std::chrono::microseconds spin)
    : threads_(threads), shares_(threads), posted_(spin), finished_(spin) {}

absl::StatusOr<std::unique_ptr<ThreadPool>> ThreadPool::Create(int threads) {
  if (threads < 0 || threads > kMaxThreads) {
    return Invalid("threads is ", threads, ", but must be from 1 to ",
                   kMaxThreads, ", or 0 for all the usable CPUs");
  }
  const int cpus = UsableCpuCount();
  if (threads == 0) threads = std::min(cpus, kMaxThreads);
  std::unique_ptr<ThreadPool> pool(new ThreadPool(
      threads, threads <= cpus ? kSpin : std::chrono::microseconds(0)));

  // So that no thread can start and then be left out of the list.
  pool->workers_.reserve(threads - 1);
  if (const int error = pool->StartWorkers()) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "could not start thread ", pool->workers_.size() + 2, " of ", threads,
        ": ", std::generic_category().message(error)));
  }
  return pool;
}

int ThreadPool::StartWorkers() {
  // A fork may have come in the middle of another thread's job.
  for (Share& share : shares_) share.unclaimed = Grains();
  workers_.clear();
  workers_generation_ = ProcessGeneration();
  started_ = 0;
  const auto serve = [](void* self) -> void* {
    static_cast<ThreadPool*>(self)->Serve();
    return nullptr;
  };
  while (std::ssize(workers_) < threads_ - 1) {
    pthread_t worker;
    if (const int error = pthread_create(&worker, nullptr, serve, this))
      return error;
    workers_.push_back(worker);
  }
  return 0;
}

ThreadPool::~ThreadPool() {
  if (workers_generation_ != ProcessGeneration()) return;
  stopping_.store(true, std::memory_order_relaxed);
  posted_.Notify();
  for (pthread_t worker : workers_) pthread_join(worker, nullptr);
}

void ThreadPool::ParallelFor(int64_t tasks, Work work) {
  if (tasks <= 0) return;
  const uint32_t generation = ProcessGeneration();
  if (tasks == 1 || threads_ == 1 ||
      busy_in_.exchange(generation, std::memory_order_acquire) == generation) {
    work(0, 0, tasks);
    return;
  }
  // The shares of workers that cannot start are stolen.
  if (workers_generation_ != generation) StartWorkers();

  const int64_t grains = std::min(tasks, kGrainsPerShare * threads_);
  Job job = {work, tasks, grains, grains};
  int32_t begin = 0;
  for (int thread = 0; thread < threads_; ++thread) {
    // Rounding up leaves the caller, who is surely awake, never without a task.
    const auto end =
        static_cast<int32_t>(CeilDiv(grains * (thread + 1), threads_));
    shares_[thread].job = &job;
    shares_[thread].unclaimed.store({begin, end}, std::memory_order_release);
    begin = end;
  }
  posted_.Notify();

  Participate(0);
  finished_.Await(
      [&] { return job.unfinished.load(std::memory_order_acquire) == 0; });
  busy_in_.store(0, std::memory_order_release);
}

void ThreadPool::Serve() {
  pthread_setname_np(pthread_self(), "weldnn");
  const int thread = ++started_;
  const Share& own = shares_[thread];
  while (!stopping_.load(std::memory_order_relaxed)) {
    posted_.Await([&] {
      return own.unclaimed.load(std::memory_order_relaxed).size() > 0 ||
             stopping_.load(std::memory_order_relaxed);
    });
    Participate(thread);
  }
}

void ThreadPool::Participate(int thread) {
  Share& own = shares_[thread];
  for (int i = 0; i < threads_; ++i) {
    Drain(shares_[(thread + i) % threads_], thread);
    // The next job has begun, and this thread's place in it is its own share.
    if (own.unclaimed.load(std::memory_order_relaxed).size() > 0) return;
  }
}

void ThreadPool::Drain(Share& share, int thread) {
  const bool is_own = &share == &shares_[thread];
  int64_t finished = 0;
  while (const std::optional<Grains> grains = Claim(share.unclaimed, is_own)) {
    const Job& job = *share.job;
    job.work(thread, job.FirstTask(grains->begin), job.FirstTask(grains->end));
    finished += grains->size();
  }
  if (finished > 0 && share.job->unfinished.fetch_sub(
                          finished, std::memory_order_release) == finished) {
    finished_.Notify();
  }
}

}  // namespace weldnn
