#include "tests/runtime/allocations.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstddef>

namespace {
std::atomic<int64_t> allocations = 0;
std::atomic<int64_t> limit = INT64_MAX;
}  // namespace

int64_t weldnn::AllocationCount() { return allocations; }

weldnn::AllocationLimit::AllocationLimit(int64_t allowed) {
  limit = allocations + allowed;
}

weldnn::AllocationLimit::~AllocationLimit() { limit = INT64_MAX; }

// NOLINTBEGIN: the names are the C library's and the sanitizers'.
extern "C" {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)

// Not other threads', since a sanitizer itself allocates as one starts.
void __sanitizer_malloc_hook(const volatile void*, size_t) {
  if (syscall(SYS_gettid) == getpid()) ++allocations;
}

#else

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

static bool MayAllocate() {
  if (++allocations <= limit) return true;
  errno = ENOMEM;
  return false;
}

void* malloc(size_t size) noexcept {
  return MayAllocate() ? __libc_malloc(size) : nullptr;
}
void* calloc(size_t count, size_t size) noexcept {
  return MayAllocate() ? __libc_calloc(count, size) : nullptr;
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return MayAllocate() ? __libc_memalign(alignment, size) : nullptr;
}

#endif
}
// NOLINTEND
