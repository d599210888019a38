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
#include "base/huge_page.h"
#include "base/status.h"

namespace weldnn::sandbox {
namespace {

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

// Gives empty memory its size, and maps it.
absl::StatusOr<Buffer> Grow(const Descriptor& memory, int64_t size) {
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
  return MapForWriting(memory);
}

// Shared memory seldom gets huge pages by itself, and small ones take several
// times as long to allocate, map and free. Linux collapses a range that has
// any. Returns how far from `begin` it has done so, and so allocated all.
int64_t MakeHuge(Buffer& mapping, int64_t begin, int64_t end) {
  std::byte* data = mapping.mutable_data();
  end = end / kHugePage * kHugePage;
  for (int64_t at = begin; at < end; at += kHugePage) {
    if (madvise(data + at, 1, kPopulate) != 0) return begin;
  }
  return end > begin && madvise(data + begin, end - begin, kCollapse) == 0
             ? end
             : begin;
}

// Calls `work(begin, end)` for each piece of `size` bytes.
absl::Status InPieces(int64_t size, JobRunner run_jobs,
                      absl::FunctionRef<absl::Status(int64_t, int64_t)> work) {
  return run_jobs(CeilDiv(size, kJobBytes), [&](size_t job) {
    const int64_t begin = job * kJobBytes;
    return work(begin, std::min(begin + kJobBytes, size));
  });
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
  WELDNN_ASSIGN_OR_RETURN(Buffer mapping, Grow(memory, starts.back()));
  return InPieces(mapping.size(), run_jobs, [&](int64_t at, int64_t end) {
    // Writes to a file take turns, but unlike stores they fail without a
    // signal.
    const int64_t allocated = MakeHuge(mapping, at, end);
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

absl::StatusOr<Buffer> Reserve(const Descriptor& memory, int64_t size,
                               JobRunner run_jobs) {
  WELDNN_ASSIGN_OR_RETURN(Buffer mapping, Grow(memory, size));
  WELDNN_RETURN_IF_ERROR(
      InPieces(size, run_jobs, [&](int64_t begin, int64_t end) {
        MakeHuge(mapping, begin, end);
        return absl::OkStatus();
      }));
  return mapping;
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
