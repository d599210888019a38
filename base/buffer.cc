#include "base/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/arithmetic.h"
#include "base/status.h"

namespace weldnn {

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
  // Huge pages fault in faster, spare the TLB, and map to cache sets evenly.
  constexpr int64_t kHugePage = 2 << 20;
  const int64_t alignment = size >= kHugePage ? kHugePage : kAlignment;
  void* data = std::aligned_alloc(
      alignment, RoundUp(std::max<int64_t>(size, 1), alignment));
  if (data == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of memory: could not allocate ", size, " bytes"));
  }
  if (alignment == kHugePage)
    madvise(data, RoundUp(size, kHugePage), MADV_HUGEPAGE);
  return Buffer(std::shared_ptr<void>(data, std::free), data, size);
}

absl::StatusOr<Buffer> Buffer::CopyOf(const void* data, int64_t size) {
  WELDNN_ASSIGN_OR_RETURN(Buffer copy, Allocate(size));
  if (size > 0) std::memcpy(copy.mutable_data(), data, size);
  return copy;
}

}  // namespace weldnn
