#include "api/driver/machine_limits.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <ctime>
#include <fstream>
#include <numeric>
#include <vector>

#include "base/arithmetic.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "codegen/peak_loops.h"
#include "runtime/code_loader.h"
#include "runtime/cpu_count.h"
#include "runtime/kernel_abi.h"
#include "runtime/thread_pool.h"

namespace weldnn {
namespace {

using Clock = std::chrono::steady_clock;
using Nanoseconds = std::chrono::duration<double, std::nano>;

// Another program may have a CPU for a while, so the trials come in rounds. A
// loop that has never had them all gets more, for as long as this.
constexpr int kRounds = 3;
constexpr std::chrono::seconds kPatience(2);
constexpr std::chrono::milliseconds kLeastTime(3);  // Of a round.
// The least part of the time for which the threads then have their CPUs.
constexpr double kUndisturbed = 0.8;
// For each thread. With these, a trial takes some tenths of a millisecond.
constexpr int64_t kTurns = 1 << 17;
constexpr int64_t kTrialBytes = 32 << 20;
constexpr int64_t kLeastBytes = 16 << 10;

// A loop, and how each thread calls it.
struct Trial {
  Buffer code;
  int64_t entry;
  int64_t begin;
  int64_t end;
  int64_t work;  // Of a call, in operations or bytes.
  double* best;  // Billions of those a second, by all the threads.
  bool was_undisturbed = false;  // In any trial.
  // Of all trials: the threads' time, and how much of that they had a CPU.
  Nanoseconds elapsed = {};
  Nanoseconds running = {};
};

// Around the size of a last cache, the speed depends on how much of the data
// that holds. So the steps are finer from there on.
int64_t BytesPerThread(int64_t bytes, int threads) {
  constexpr int64_t kFineBytes = 16 << 20;
  const int64_t part = std::max(
      std::min(bytes, MachineLimits::kMostBytes) / threads, kLeastBytes);
  const int64_t step =
      std::bit_floor<uint64_t>(part) / (bytes < kFineBytes ? 1 : 4);
  return part / step * step;
}

// sysconf has the sum of those of all the chiplets, even in a virtual machine.
int64_t L3Bytes() {
  int64_t kibibytes = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kibibytes;
  return kibibytes << 10;
}

std::string LevelOf(int64_t part, int threads, const Target& host) {
  if (part <= host.l1_bytes) return "L1";
  if (part <= host.l2_bytes) return "L2";
  if (part * threads <= L3Bytes()) return "L3";
  return part * threads < 4 * L3Bytes() ? "L3+memory" : "memory";
}

Nanoseconds TimeOnCpu() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

// Each thread has a part of `zeros`.
void RunRound(Trial& trial, Buffer& zeros, ThreadPool& pool) {
  const auto loop =
      reinterpret_cast<KernelFunction>(trial.code.mutable_data() + trial.entry);
  const int threads = pool.threads();
  std::vector<Nanoseconds> busy(threads);
  const auto work = [&](int /*thread*/, int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      const Nanoseconds start = TimeOnCpu();
      loop(nullptr, zeros.mutable_data() + part * (zeros.size() / threads),
           trial.begin, trial.end);
      busy[part] = TimeOnCpu() - start;
    }
  };
  pool.ParallelFor(threads, work);  // Fills the caches, and wakes the threads.
  const Clock::time_point end = Clock::now() + kLeastTime;
  do {
    const Clock::time_point start = Clock::now();
    pool.ParallelFor(threads, work);
    const Nanoseconds time = Clock::now() - start;
    *trial.best = std::max(*trial.best, threads * trial.work / time.count());
    const Nanoseconds running = std::reduce(busy.begin(), busy.end());
    trial.was_undisturbed |= running > kUndisturbed * threads * time;
    trial.elapsed += threads * time;
    trial.running += running;
  } while (Clock::now() < end);
}

}  // namespace

const MachineLimits::Reading& MachineLimits::ReadingOf(int64_t bytes) const {
  return reading.at(threads * BytesPerThread(bytes, threads));
}

absl::StatusOr<MachineLimits> MeasureLimits(int threads,
                                            const std::set<int64_t>& sizes) {
  const Target host = codegen::HostTarget();
  threads = std::min(threads, UsableCpuCount());
  MachineLimits limits = {host.tuning, threads};
  std::vector<Trial> trials;
  WELDNN_ASSIGN_OR_RETURN(const auto products,
                          codegen::CompileProductLoops(host));
  for (const auto& [factors, operations, code] : products) {
    WELDNN_ASSIGN_OR_RETURN(const Buffer loaded, LoadCode(code.bytes));
    trials.push_back({loaded, code.entry, 0, kTurns, kTurns * operations,
                      &limits.gops[factors]});
  }

  std::set<int64_t> parts;
  for (const int64_t size : sizes) parts.insert(BytesPerThread(size, threads));
  WELDNN_ASSIGN_OR_RETURN(const auto reads, codegen::CompileReadLoops(host));
  for (const codegen::Code& code : reads) {
    WELDNN_ASSIGN_OR_RETURN(const Buffer loaded, LoadCode(code.bytes));
    for (const int64_t part : parts) {
      MachineLimits::Reading& reading = limits.reading[threads * part];
      reading.level = LevelOf(part, threads, host);
      // A little less, so that the streams fall into different sets of a cache.
      const int64_t bytes = part - 3 * codegen::kReadBytes;
      const int64_t passes = CeilDiv(kTrialBytes, part);
      trials.push_back(
          {loaded, code.entry, passes, bytes, passes * bytes, &reading.gbps});
    }
  }

  static_assert(kLeastBytes >= codegen::ProductLoop::kBytes);
  const int64_t most = parts.empty() ? kLeastBytes : *parts.rbegin();
  WELDNN_ASSIGN_OR_RETURN(Buffer zeros, Buffer::Allocate(threads * most));
  // Pages that were never written would all be one page.
  std::memset(zeros.mutable_data(), 0, zeros.size());
  WELDNN_ASSIGN_OR_RETURN(const auto pool, ThreadPool::Create(threads));
  for (int round = 0; round < kRounds; ++round) {
    for (Trial& trial : trials) RunRound(trial, zeros, *pool);
  }
  const Clock::time_point end = Clock::now() + kPatience;
  Nanoseconds elapsed = {};
  Nanoseconds running = {};
  for (Trial& trial : trials) {
    while (!trial.was_undisturbed && Clock::now() < end)
      RunRound(trial, zeros, *pool);
    elapsed += trial.elapsed;
    running += trial.running;
  }
  limits.was_busy = running < kUndisturbed * elapsed;
  return limits;
}

}  // namespace weldnn
