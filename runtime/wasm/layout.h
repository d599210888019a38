// Where a program's tensors lie in the one memory of a WebAssembly module.

#ifndef WELDNN_RUNTIME_WASM_LAYOUT_H_
#define WELDNN_RUNTIME_WASM_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/program.h"

namespace weldnn::wasm {

// Addresses, in the order of their members. Each is a multiple of 64.
struct Layout {
  // Kernels keep no arrays there. LLVM passes a rare vector through it.
  static constexpr int64_t kStackBytes = 64 << 10;

  int64_t table = 0;  // Of the current step's arguments.
  int64_t weights = 0;
  std::vector<int64_t> constants;  // Together, they are the weights.
  int64_t weights_end = 0;
  std::vector<int64_t> inputs;
  std::vector<int64_t> outputs;
  int64_t arena = 0;
  // From here on, each thread has a stack and then its scratch.
  int64_t threads = 0;

  int64_t AddressOf(const Argument& argument) const;
};

// From the address `first` on. It is an error if one thread does not fit.
absl::StatusOr<Layout> LayOut(const Program& program, int64_t first);

}  // namespace weldnn::wasm

#endif  // WELDNN_RUNTIME_WASM_LAYOUT_H_
