// Checks the memory that a caller gives a run, and matches it to the ports.
// Nothing here allocates, except to word an error.

#ifndef WELDNN_RUNTIME_BINDING_H_
#define WELDNN_RUNTIME_BINDING_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "runtime/sizing.h"
#include "weldnn/port.h"

namespace weldnn {

// Fills `addresses` with one for each of the program's inputs, and then one for
// each of its outputs. The buffer of an empty port may be null.
absl::Status BindPorts(const Sizing& sizing,
                       absl::Span<const InputBuffer> inputs,
                       absl::Span<const OutputBuffer> outputs,
                       void** addresses);

absl::Status CheckWorkspace(absl::Span<std::byte> workspace,
                            int64_t needed_bytes,
                            absl::Span<const InputBuffer> inputs,
                            absl::Span<const OutputBuffer> outputs);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_BINDING_H_
