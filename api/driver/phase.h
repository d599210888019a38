// Runs the jobs of one of the compiler's slow phases, as a JobRunner.

#ifndef WELDNN_API_DRIVER_PHASE_H_
#define WELDNN_API_DRIVER_PHASE_H_

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "api/driver/driver.h"
#include "base/parallel.h"

namespace weldnn {

// It starts threads of its own, so that compiling never holds up a graph that
// is running. LLVM's state for each of them ends with them.
struct Phase {
  std::string_view name;
  const CompilerOptions& options;

  absl::Status operator()(size_t count, Job job) const;
};

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_PHASE_H_
