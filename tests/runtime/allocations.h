// Counts heap allocations, to show where there are none, and makes them fail.

#ifndef WELDNN_TESTS_RUNTIME_ALLOCATIONS_H_
#define WELDNN_TESTS_RUNTIME_ALLOCATIONS_H_

#include <cstdint>

namespace weldnn {

// So far, on all threads. operator new goes through malloc, and so is counted.
int64_t AllocationCount();

// A sanitizer brings its own heap, which can only be watched.
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
inline constexpr bool kHeapIsOurs = false;
#else
inline constexpr bool kHeapIsOurs = true;
#endif

// While one lives, all allocations fail but the next `allowed`, on all threads.
class AllocationLimit {
 public:
  explicit AllocationLimit(int64_t allowed);
  AllocationLimit(const AllocationLimit&) = delete;
  AllocationLimit& operator=(const AllocationLimit&) = delete;
  ~AllocationLimit();
};

}  // namespace weldnn

#endif  // WELDNN_TESTS_RUNTIME_ALLOCATIONS_H_
