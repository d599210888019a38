#include "api/sandbox/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/fork.h"
#include "base/status.h"

namespace weldnn::sandbox {
namespace {

constexpr int64_t kHugePage = 2 << 20;
constexpr int64_t kJobBytes = 4 * kHugePage;
constexpr int kPopulate = 23;  // MADV_POPULATE_WRITE, of Linux 5.14.
constexpr int kCollapse = 25;  // MADV_COLLAPSE, of Linux 6.1.

absl::Status WriteAt(const Descriptor& memory, std::string_view bytes,
                     int64_t offset) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pwrite(memory.number(), bytes.data(), bytes.size(), offset));
    if (count < 0) return Cannot("fill shared memory");
    bytes.remove_prefix(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::StatusOr<Buffer> MapAs(const Descriptor& memory, int access,
                             int sharing) {
  const int64_t size = lseek(memory.number(), 0, SEEK_END);
  if (size <= 0) return Buffer();
  // A huge page is mapped whole only at an address that it divides.
  const int64_t span = size + kHugePage;
  void* range =
      mmap(nullptr, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (range == MAP_FAILED) return Cannot("map shared memory");
  const std::shared_ptr<void> owner(
      range, [span](void* start) { munmap(start, span); });
  void* data = static_cast<std::byte*>(range) +
               -reinterpret_cast<uintptr_t>(range) % kHugePage;
  if (mmap(data, size, access, sharing | MAP_FIXED, memory.number(), 0) ==
      MAP_FAILED)
    return Cannot("map shared memory");
  return Buffer(owner, data, size);
}

// No forked child gets it, since that would keep the memory from being sealed.
absl::StatusOr<Buffer> MapForWriting(const Descriptor& memory) {
  const ForkDelay delay;
  WELDNN_ASSIGN_OR_RETURN(Buffer mapping,
                          MapAs(memory, PROT_READ | PROT_WRITE, MAP_SHARED));
  madvise(mapping.mutable_data(), mapping.size(), MADV_DONTFORK);
  return mapping;
}

// Shared memory seldom gets huge pages by itself, and small ones take several
// times as long to allocate, map and free. Linux collapses a range that has
// any. True if it has, and so has allocated all of it.
bool MakeHuge(std::byte* begin, int64_t bytes) {
  for (int64_t at = 0; at < bytes; at += kHugePage) {
    if (madvise(begin + at, 1, kPopulate) != 0) return false;
  }
  return bytes > 0 && madvise(begin, bytes, kCollapse) == 0;
}

}  // namespace

absl::StatusOr<Descriptor> CreateSharedMemory() {
  Descriptor memory(memfd_create("weldnn", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!memory) return Cannot("create shared memory");
  return memory;
}

absl::Status Fill(const Descriptor& memory,
                  absl::Span<const std::string_view> parts,
                  JobRunner run_jobs) {
  std::vector<int64_t> starts = {0};
  for (const std::string_view part : parts)
    starts.push_back(starts.back() + std::ssize(part));
  const int64_t size = starts.back();
  // Going beyond it would raise SIGXFSZ. The C library's getrlimit makes a call
  // that can also set limits, and which a helper may not.
  if (rlimit most; syscall(SYS_getrlimit, RLIMIT_FSIZE, &most) == 0 &&
                   std::cmp_greater(size, most.rlim_cur)) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "out of memory: ", size, " bytes must be shared, but a file may have ",
        most.rlim_cur));
  }
  if (ftruncate(memory.number(), size) != 0)
    return Cannot("fill shared memory");
  WELDNN_ASSIGN_OR_RETURN(Buffer mapping, MapForWriting(memory));

  return run_jobs(CeilDiv(size, kJobBytes), [&](size_t job) {
    int64_t at = job * kJobBytes;
    const int64_t end = std::min(at + kJobBytes, size);
    // Writes to a file take turns, but unlike stores they fail without a
    // signal.
    const int64_t huge_end = end / kHugePage * kHugePage;
    const int64_t allocated =
        MakeHuge(mapping.mutable_data() + at, huge_end - at) ? huge_end : at;
    for (size_t i = std::ranges::upper_bound(starts, at) - starts.begin() - 1;
         at < end; ++i) {
      const std::string_view piece = parts[i].substr(at - starts[i], end - at);
      if (at + std::ssize(piece) <= allocated) {
        std::ranges::copy(piece,
                          reinterpret_cast<char*>(mapping.mutable_data() + at));
      } else {
        WELDNN_RETURN_IF_ERROR(WriteAt(memory, piece, at));
      }
      at += std::ssize(piece);
    }
    return absl::OkStatus();
  });
}

absl::Status Seal(const Descriptor& memory) {
  constexpr int kSeals =
      F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;
  if (fcntl(memory.number(), F_ADD_SEALS, kSeals) != 0)
    return Cannot("seal shared memory");
  return absl::OkStatus();
}

absl::StatusOr<Buffer> Map(const Descriptor& memory) {
  return MapAs(memory, PROT_READ, MAP_PRIVATE);
}

}  // namespace weldnn::sandbox
