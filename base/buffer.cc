#include "weldnn/buffer.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/arithmetic.h"
#include "base/huge_page.h"
#include "base/memory_budget.h"
#include "base/recycler.h"
#include "base/status.h"

namespace weldnn {
namespace {

// ASan is to see an access just past the end, which rounding up would hide.
#if __has_feature(address_sanitizer)
constexpr int64_t kGrain = 1;
constexpr auto kAllocate = memalign;
#else
constexpr int64_t kGrain = Buffer::kAlignment;
constexpr auto kAllocate = std::aligned_alloc;
#endif

// Zeros, or null. Not from malloc, which may keep them when they are freed, and
// in Chromium aborts on so large an alignment.
void* MapHugePages(int64_t bytes) {
  void* mapping = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const int64_t lead = -reinterpret_cast<uintptr_t>(mapping) % kHugePage;
  std::byte* data = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(data + bytes, kHugePage - lead);
  madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

}  // namespace

Buffer Buffer::OfMapping(const std::shared_ptr<const void>& owner,
                         int64_t size) {
  Buffer buffer(owner, owner.get(), size);
  buffer.is_mapped_ = true;
  return buffer;
}

void Buffer::Evict() const {
  if (!is_mapped_) return;
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t lead = reinterpret_cast<uintptr_t>(data()) % page;
  madvise(data_.get() - lead, lead + size_, MADV_DONTNEED);
}

absl::StatusOr<Buffer> Buffer::Allocate(int64_t size) {
  MemoryBudget* budget = MemoryBudget::Current();
  if (Recycler* recycler = budget == nullptr ? Recycler::For(size) : nullptr)
    return recycler->Allocate(size);
  MemoryBudget::Receipt receipt;
  if (budget != nullptr) {
    WELDNN_ASSIGN_OR_RETURN(receipt, budget->Charge(size));
  }
  const bool is_huge = size >= kHugePage;
  const int64_t bytes =
      RoundUp(std::max<int64_t>(size, 1), is_huge ? kHugePage : kGrain);
  void* data = is_huge ? MapHugePages(bytes) : kAllocate(kAlignment, bytes);
  if (data == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of memory: could not allocate ", size, " bytes"));
  }
  if (budget != nullptr && !is_huge) std::memset(data, 0, bytes);
  const auto release = [receipt, is_huge, bytes](void* start) {
    is_huge ? static_cast<void>(munmap(start, bytes)) : std::free(start);
  };
  return Buffer(std::shared_ptr<void>(data, release), data, size);
}

absl::StatusOr<Buffer> Buffer::CopyOf(const void* data, int64_t size) {
  WELDNN_ASSIGN_OR_RETURN(Buffer copy, Allocate(size));
  if (size > 0) std::memcpy(copy.mutable_data(), data, size);
  return copy;
}

}  // namespace weldnn
