// Takes from the calling process all that a compiler can do without.

#ifndef WELDNN_API_SANDBOX_CONFINE_H_
#define WELDNN_API_SANDBOX_CONFINE_H_

#include "absl/status/status.h"
#include "api/sandbox/protocol.h"

namespace weldnn::sandbox {

// It must have one thread. Afterwards it has only its three standard streams,
// and dies with its parent. It can allocate within the `limits`, start threads,
// and use the descriptors that it is sent. Any other system call fails.
absl::Status Confine(const Limits& limits);

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_CONFINE_H_
