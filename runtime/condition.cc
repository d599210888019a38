#include "runtime/condition.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

namespace weldnn {
namespace {

// Longer than a network's serial steps and the ragged ends of its parallel
// ones, so nobody sleeps within a run: waking takes 50 us or more.
constexpr std::chrono::milliseconds kTimeBeforeSleep(1);

constexpr int kLooksPerClockReading = 32;

void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");  // `yield` takes no time on most cores.
#endif
}

void Futex(std::atomic<uint32_t>& word, int operation, uint32_t value) {
  syscall(SYS_futex, &word, operation, value, nullptr, nullptr, 0);
}

}  // namespace

bool Condition::Poll(absl::FunctionRef<bool()> ready) const {
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    for (int look = 0; look < kLooksPerClockReading; ++look) {
      if (ready()) return true;
      Pause();
    }
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited >= kTimeBeforeSleep) return false;
    if (waited >= spin_) sched_yield();
  }
}

// Of the two fences, here and in Notify, one comes first: either the waiter
// sees the change, or the notifier sees the odd state.
void Condition::Await(absl::FunctionRef<bool()> ready) {
  if (ready()) return;
  while (!Poll(ready)) {
    const uint32_t asleep = state_.fetch_or(1) | 1;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (ready()) return;
    Futex(state_, FUTEX_WAIT_PRIVATE, asleep);
  }
}

void Condition::Notify() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  uint32_t state = state_.load(std::memory_order_relaxed);
  if (state % 2 == 1 && state_.compare_exchange_strong(state, state + 1)) {
    Futex(state_, FUTEX_WAKE_PRIVATE, INT_MAX);
  }
}

}  // namespace weldnn
