#include "runtime/code_loader.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <iterator>
#include <memory>

#include "absl/status/status.h"

namespace weldnn {

absl::StatusOr<Buffer> LoadCode(absl::Span<const std::byte> code) {
  if (code.empty()) return Buffer();
  const size_t size = code.size();
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    return absl::ErrnoToStatus(errno, "could not map memory for the code");
  }
  const std::shared_ptr<void> owner(
      pages, [size](void* mapping) { munmap(mapping, size); });

  std::memcpy(pages, code.data(), size);
  // AArch64's instruction cache does not see stores.
  __builtin___clear_cache(static_cast<char*>(pages),
                          static_cast<char*>(pages) + size);
  if (mprotect(pages, size, PROT_READ | PROT_EXEC) != 0) {
    return absl::ErrnoToStatus(errno, "could not make the code executable");
  }
  return Buffer(owner, pages, std::ssize(code));
}

}  // namespace weldnn
