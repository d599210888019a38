// A program's kernels as a WebAssembly module.

#ifndef WELDNN_RUNTIME_WASM_MODULE_H_
#define WELDNN_RUNTIME_WASM_MODULE_H_

#include <cstdint>
#include <string>

namespace weldnn::wasm {

// Nothing lies below this address, so taking up to so much from an address in
// use never wraps. Kernels rely on that; see codegen/backend/wasm_idioms.h.
// Pages that are never touched cost no memory.
inline constexpr int64_t kLowestAddress = 1 << 20;

inline constexpr int64_t kPageBytes = 1 << 16;
inline constexpr int64_t kMaxMemoryBytes = int64_t{1} << 32;

// It imports only `env.memory`. It exports `__stack_pointer`, and each
// KernelFunction under the number that is the `entry` of its steps. An address
// has 4 bytes, but takes 8 in the table of arguments.
struct Module {
  std::string bytes;
  // Where in `bytes` the limits of the memory start, with their flags.
  int64_t limits_offset = 0;
  // Its own data lies below this address.
  int64_t memory_bytes = 0;
};

}  // namespace weldnn::wasm

#endif  // WELDNN_RUNTIME_WASM_MODULE_H_
