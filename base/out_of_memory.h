// The standard containers throw when memory runs out. We return errors.

#ifndef WELDNN_BASE_OUT_OF_MEMORY_H_
#define WELDNN_BASE_OUT_OF_MEMORY_H_

#include <new>
#include <stdexcept>

#include "absl/status/status.h"

namespace weldnn {

inline absl::Status OutOfMemory() noexcept {
  try {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("");  // This allocates nothing.
  }
}

// `work` returns a Status or a StatusOr.
template <typename Work>
auto CatchOutOfMemory(Work&& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  } catch (const std::length_error&) {
    return OutOfMemory();
  }
}

}  // namespace weldnn

#endif  // WELDNN_BASE_OUT_OF_MEMORY_H_
