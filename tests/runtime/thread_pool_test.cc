#include "runtime/thread_pool.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "runtime/cpu_count.h"

namespace weldnn {
namespace {

// Whether each task ran once, with no thread number in use twice at a time.
bool RunsEachOnce(ThreadPool& pool, int64_t tasks) {
  std::vector<int> counts(tasks);
  std::vector<std::atomic<bool>> in_use(pool.threads());
  std::atomic<bool> sound = true;
  pool.ParallelFor(tasks, [&](int thread, int64_t begin, int64_t end) {
    if (begin >= end || in_use.at(thread).exchange(true)) sound = false;
    for (int64_t i = begin; i < end; ++i) ++counts.at(i);
    in_use[thread] = false;
  });
  return sound && std::ranges::count(counts, 1) == tasks;
}

int SleepingWorkers() {
  int count = 0;
  for (const auto& task :
       std::filesystem::directory_iterator("/proc/self/task")) {
    std::string id;
    std::string name;
    std::string state;
    std::ifstream(task.path() / "stat") >> id >> name >> state;
    if (name == "(weldnn)" && state == "S") ++count;
  }
  return count;
}

template <typename Predicate>
void WaitUntil(Predicate done) {
  while (!done()) usleep(100);
}

TEST(ThreadPool, RunsEachTaskOnce) {
  for (int threads : {1, 2, 3, 16}) {
    const auto pool = ThreadPool::Create(threads).value();
    for (int round = 0; round < 300; ++round) {
      for (int64_t tasks : {0, 1, 2, 3, 7, 64, 129, 1025, 5003}) {
        ASSERT_TRUE(RunsEachOnce(*pool, tasks)) << threads << " " << tasks;
      }
    }
  }
}

TEST(ThreadPool, CutsAHugeRangeIntoFewCalls) {
  const auto pool = ThreadPool::Create(2).value();
  std::atomic<int64_t> total = 0;
  std::atomic<int> calls = 0;
  pool->ParallelFor(INT64_MAX, [&](int, int64_t begin, int64_t end) {
    total += end - begin;
    ++calls;
  });
  EXPECT_EQ(total, INT64_MAX);
  EXPECT_LE(calls, 14);
}

TEST(ThreadPool, SleepsWhenIdleAndWakesOnItsOwnShare) {
  constexpr int kThreads = 4;
  const auto pool = ThreadPool::Create(kThreads).value();
  for (int round = 0; round < 5; ++round) {
    WaitUntil([] { return SleepingWorkers() == kThreads - 1; });
    std::vector<int64_t> starts(kThreads, -1);
    std::atomic<int> arrived = 0;
    pool->ParallelFor(400, [&](int thread, int64_t begin, int64_t) {
      if (starts[thread] >= 0) return;
      starts[thread] = begin;
      ++arrived;
      WaitUntil([&] { return arrived == kThreads; });
    });
    EXPECT_EQ(starts, (std::vector<int64_t>{0, 100, 200, 300}));
  }
}

TEST(ThreadPool, StealsFromTheFarEndOfAStalledThread) {
  const auto pool = ThreadPool::Create(2).value();
  std::atomic<bool> caller_started = false;
  std::atomic<int64_t> done_by_worker = 0;
  std::vector<int64_t> stolen;
  pool->ParallelFor(16, [&](int thread, int64_t begin, int64_t end) {
    if (thread == 0) {
      caller_started = true;
      WaitUntil([&] { return done_by_worker == 12; });
      return;
    }
    WaitUntil([&] { return caller_started.load(); });
    if (begin < 8) stolen.push_back(begin);
    done_by_worker += end - begin;
  });
  EXPECT_EQ(stolen, (std::vector<int64_t>{6, 5, 4}));
}

TEST(ThreadPool, WakesACallerThatFellAsleepWaiting) {
  const auto pool = ThreadPool::Create(2).value();
  std::atomic<bool> started = false;
  bool finished = false;
  pool->ParallelFor(2, [&](int thread, int64_t, int64_t) {
    if (thread == 0) return WaitUntil([&] { return started.load(); });
    started = true;
    usleep(20'000);
    finished = true;
  });
  EXPECT_TRUE(finished);
}

// Returns the size of stack that threads had before.
size_t SetStackOfNewThreads(size_t bytes) {
  pthread_attr_t attributes;
  pthread_getattr_default_np(&attributes);
  size_t before = 0;
  pthread_attr_getstacksize(&attributes, &before);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  return before;
}

constexpr size_t kImpossibleStack = size_t{1} << 60;

// A forked child has none of the workers, and this one can start none.
TEST(ThreadPool, DoesNotWaitForWorkersThatNeverWake) {
  const auto pool = ThreadPool::Create(4).value();
  const auto child = [&] {
    SetStackOfNewThreads(kImpossibleStack);
    _exit(RunsEachOnce(*pool, 1000) ? 0 : 1);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
}

TEST(ThreadPool, ServesSeveralCallersAndNestedCalls) {
  const auto pool = ThreadPool::Create(3).value();
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int i = 0; i < 500; ++i) ASSERT_TRUE(RunsEachOnce(*pool, 100));
    });
  }
  pool->ParallelFor(
      6, [&](int, int64_t, int64_t) { EXPECT_TRUE(RunsEachOnce(*pool, 10)); });
}

TEST(ThreadPool, ChecksTheThreadCount) {
  EXPECT_EQ(ThreadPool::Create(0).value()->threads(), UsableCpuCount());
  EXPECT_TRUE(absl::IsInvalidArgument(ThreadPool::Create(-1).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(ThreadPool::Create(1 << 20).status()));
}

TEST(ThreadPool, ReportsAThreadThatCannotStart) {
  const size_t usual = SetStackOfNewThreads(kImpossibleStack);
  EXPECT_TRUE(absl::IsResourceExhausted(ThreadPool::Create(2).status()));
  SetStackOfNewThreads(usual);
}

}  // namespace
}  // namespace weldnn
