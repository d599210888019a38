// Makes a program's machine code callable.

#ifndef WELDNN_RUNTIME_CODE_LOADER_H_
#define WELDNN_RUNTIME_CODE_LOADER_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/buffer.h"

namespace weldnn {

// A copy of `code` in pages of its own, which are never writable and executable
// at once. The code imports no symbols, so there is nothing to relocate.
absl::StatusOr<Buffer> LoadCode(absl::Span<const std::byte> code);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_CODE_LOADER_H_
