// Files in memory, which pass between processes. Once one is sealed, nobody
// can change or shrink it.

#ifndef WELDNN_API_SANDBOX_SHARED_MEMORY_H_
#define WELDNN_API_SANDBOX_SHARED_MEMORY_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/sandbox/descriptor.h"
#include "base/parallel.h"
#include "weldnn/buffer.h"

namespace weldnn::sandbox {

absl::StatusOr<Descriptor> CreateSharedMemory();

// Gives an empty one the `parts`, one after another.
absl::Status Fill(const Descriptor& memory,
                  absl::Span<const std::string_view> parts, JobRunner run_jobs);

// Gives an empty one `size` zeros, to be written through the result. A store
// for which the system has no memory raises SIGBUS, so this is for the helper.
absl::StatusOr<Buffer> Reserve(const Descriptor& memory, int64_t size,
                               JobRunner run_jobs);

// Fails if a process could still write to it through a mapping.
absl::Status Seal(const Descriptor& memory);

// All of it, read-only. The result needs no descriptor.
absl::StatusOr<Buffer> Map(const Descriptor& memory);

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_SHARED_MEMORY_H_
