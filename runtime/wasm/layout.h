// What lies at a fixed address in the one memory of a WebAssembly module. The
// loader places all else, above that.

#ifndef WELDNN_RUNTIME_WASM_LAYOUT_H_
#define WELDNN_RUNTIME_WASM_LAYOUT_H_

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/wasm/plan.h"

namespace weldnn::wasm {

// Addresses, in the order of their members. Each is a multiple of 64.
struct Layout {
  // Of each thread. Kernels keep no arrays there. LLVM passes a rare vector
  // through it.
  static constexpr int64_t kStackBytes = 64 << 10;

  int64_t table = 0;    // Of the current step's arguments.
  int64_t symbols = 0;  // Their values in the current program.
  int64_t weights = 0;
  int64_t heap = 0;

  // The weights are these, which all differ. They refer to the plan.
  std::vector<std::string_view> constants;
  std::map<std::string_view, int64_t> addresses;

  // For a fixed plan, what a run takes of the heap, and what each thread adds.
  int64_t run_bytes = 0;
  int64_t thread_bytes = kStackBytes;

  int64_t AddressOf(const Buffer& constant) const;
};

// From the address `first` on. It is an error if one thread does not fit.
absl::StatusOr<Layout> LayOut(const Plan& plan, int64_t first);

}  // namespace weldnn::wasm

#endif  // WELDNN_RUNTIME_WASM_LAYOUT_H_
