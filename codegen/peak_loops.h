// Loops that do nothing but multiply, or read, as fast as a target can. Each is
// a KernelFunction that takes no arguments, and finds its data in `scratch`.

#ifndef WELDNN_CODEGEN_PEAK_LOOPS_H_
#define WELDNN_CODEGEN_PEAK_LOOPS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "codegen/backend/backend.h"
#include "graph/prim/target.h"

namespace weldnn::codegen {

// It takes a turn for each task. Its scratch holds kBytes of zeros.
struct ProductLoop {
  static constexpr int64_t kBytes = 4096;

  std::string factors;  // "float32", "bfloat16", "int16", "int8" or "int4".
  int64_t operations;   // Of a turn: two for each product that it sums.
  Code code;
};

// One for each kind of product that the target's register tiles have.
absl::StatusOr<std::vector<ProductLoop>> CompileProductLoops(
    const Target& target);

// It reads the first `end` bytes of its scratch `begin` times over, and writes
// a vector behind them. `end` is a multiple of kReadBytes.
//
// There are several, since CPUs and their caches differ in how many streams
// they serve best, and in whether it helps to prefetch.
inline constexpr int64_t kReadBytes = 512;
absl::StatusOr<std::vector<Code>> CompileReadLoops(const Target& target);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_PEAK_LOOPS_H_
