// What lets a forked child go on using the library. It has the parent's memory,
// but of the threads only the one that forked: the others are gone, and the
// locks that they held are held for ever.

#ifndef WELDNN_BASE_FORK_H_
#define WELDNN_BASE_FORK_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace weldnn {

// Never 0, and higher in a child than in any of its ancestors. Whatever belongs
// to a thread is marked with it, and is void if the mark is another.
uint32_t ProcessGeneration();

// While one lives, fork() in any other thread waits. So its thread must not
// wait for another meanwhile, nor call a user's code. They do not nest.
class ForkDelay {
 public:
  ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
  ~ForkDelay();
};

// A lock that no child finds held.
class ForkSafeLock {
 public:
  explicit ForkSafeLock(std::mutex& mutex) : guard_(mutex) {}

 private:
  ForkDelay delay_;
  std::lock_guard<std::mutex> guard_;
};

// What `make` gave on first use, which is never destroyed. A function's static
// would do, but for the lock that its initializer holds.
template <auto make>
const auto& MadeOnce() {
  using T = decltype(make());
  static constinit std::atomic<const T*> made = nullptr;
  const T* first = made;
  if (first != nullptr) return *first;
  auto own = std::make_unique<const T>(make());
  return made.compare_exchange_strong(first, own.get()) ? *own.release()
                                                        : *first;
}

}  // namespace weldnn

#endif  // WELDNN_BASE_FORK_H_
