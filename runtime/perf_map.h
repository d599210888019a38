// Tells Linux's perf the names of kernels, if WELDNN_PERF_MAP is 1.

#ifndef WELDNN_RUNTIME_PERF_MAP_H_
#define WELDNN_RUNTIME_PERF_MAP_H_

#include "runtime/program.h"
#include "weldnn/buffer.h"

namespace weldnn {

// Adds to /tmp/perf-PID.map. `code` is the program's, where it was loaded. A
// failure only leaves the kernels unnamed.
void AnnounceToPerf(const Program& program, const Buffer& code);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_PERF_MAP_H_
