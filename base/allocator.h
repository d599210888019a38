// Lets a caller choose where a large result lies.

#ifndef WELDNN_BASE_ALLOCATOR_H_
#define WELDNN_BASE_ALLOCATOR_H_

#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"
#include "weldnn/buffer.h"

namespace weldnn {

// Keeps the contract of Buffer::Allocate.
using Allocator = std::function<absl::StatusOr<Buffer>(int64_t size)>;

}  // namespace weldnn

#endif  // WELDNN_BASE_ALLOCATOR_H_
