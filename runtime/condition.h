// Waiting for another thread with no mutex, and with no system call unless the
// wait is long.

#ifndef WELDNN_RUNTIME_CONDITION_H_
#define WELDNN_RUNTIME_CONDITION_H_

#include <atomic>
#include <chrono>
#include <cstdint>

#include "absl/functional/function_ref.h"

namespace weldnn {

// Keeps what different threads write apart. x86 fetches cache lines in pairs.
inline constexpr int kFalseSharingBytes = 128;

class alignas(kFalseSharingBytes) Condition {
 public:
  // A waiter holds on to its CPU for `spin`, then offers it to other threads
  // between looks, and after a millisecond or so goes to sleep.
  explicit Condition(std::chrono::microseconds spin) : spin_(spin) {}

  // Returns once `ready`, which reads only atomics, has returned true.
  void Await(absl::FunctionRef<bool()> ready);

  // To be called after a change that may make a waiter ready.
  void Notify();

 private:
  bool Poll(absl::FunctionRef<bool()> ready) const;

  std::chrono::microseconds spin_;
  // Odd while anyone may be asleep. Waking them moves on to the next number, so
  // a thread that was just about to sleep on the old one does not.
  std::atomic<uint32_t> state_ = 0;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_CONDITION_H_
