// Measures what this machine can do at best, to put times in proportion. Each
// figure is the best of several short trials, spread over the whole
// measurement.

#ifndef WELDNN_API_DRIVER_MACHINE_LIMITS_H_
#define WELDNN_API_DRIVER_MACHINE_LIMITS_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "absl/status/statusor.h"

namespace weldnn {

struct MachineLimits {
  // More is taken to be read as fast as this.
  static constexpr int64_t kMostBytes = 512 << 20;

  struct Reading {
    std::string level;  // Where so much fits: "L1" to "L3+memory" and "memory".
    double gbps = 0;
  };

  std::string cpu;  // As LLVM calls it.
  int threads = 1;  // No more than there are CPUs.
  // Whether other work took much of the CPUs. The figures may then be too low.
  bool was_busy = false;
  // Billions of operations a second, by the factors; see codegen/peak_loops.h.
  std::map<std::string, double> gops;
  // By the bytes that the threads read over and over, each its own part.
  std::map<int64_t, Reading> reading;

  // For one of the sizes that were asked for. It is that of the next smaller
  // size that is measured, and so is never too slow.
  const Reading& ReadingOf(int64_t bytes) const;
};

absl::StatusOr<MachineLimits> MeasureLimits(int threads,
                                            const std::set<int64_t>& sizes);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_MACHINE_LIMITS_H_
