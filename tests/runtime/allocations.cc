#include "tests/runtime/allocations.h"

#include <atomic>
#include <cstddef>

namespace {
std::atomic<int64_t> allocations = 0;
}  // namespace

int64_t weldnn::AllocationCount() { return allocations; }

// NOLINTBEGIN: the names are the C library's and the sanitizers'.
extern "C" {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)

void __sanitizer_malloc_hook(const volatile void*, size_t) { ++allocations; }

#else

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
void* calloc(size_t count, size_t size) noexcept {
  ++allocations;
  return __libc_calloc(count, size);
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}

#endif
}
// NOLINTEND
