// How the compiler's slow phases use threads without knowing whose they are.

#ifndef WELDNN_BASE_PARALLEL_H_
#define WELDNN_BASE_PARALLEL_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace weldnn {

using Job = absl::FunctionRef<absl::Status(size_t)>;

// Runs the jobs [0, count), perhaps side by side, and returns the first error.
using JobRunner = absl::FunctionRef<absl::Status(size_t count, Job job)>;

inline absl::Status RunInTurn(size_t count, Job job) {
  absl::Status status;
  for (size_t i = 0; i < count && status.ok(); ++i) status = job(i);
  return status;
}

}  // namespace weldnn

#endif  // WELDNN_BASE_PARALLEL_H_
