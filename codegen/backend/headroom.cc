#include "codegen/backend/headroom.h"

#include <sys/mman.h>

#include <cstddef>

namespace weldnn::codegen {
namespace {

constinit bool is_waived = false;

}  // namespace

absl::Status CheckHeadroom() {
  if (is_waived) return absl::OkStatus();
  constexpr size_t kBytes = 256 << 20;
  void* pages = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    return absl::ResourceExhaustedError(
        "out of memory: generating code needs 256 MiB to spare");
  }
  munmap(pages, kBytes);
  return absl::OkStatus();
}

void WaiveHeadroom() { is_waived = true; }

}  // namespace weldnn::codegen
