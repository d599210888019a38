// From the emitter's MLIR, through LLVM, to a code image. Every call stands
// alone, so threads may compile kernels side by side.

#ifndef WELDNN_CODEGEN_BACKEND_BACKEND_H_
#define WELDNN_CODEGEN_BACKEND_BACKEND_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "codegen/backend/emitter.h"
#include "graph/prim/target.h"

namespace weldnn::codegen {

// One KernelFunction with its read-only data. It runs at any address that is a
// multiple of kAlignment.
struct Code {
  static constexpr int64_t kAlignment = 64;
  std::vector<std::byte> bytes;
  int64_t entry = 0;
};

using KernelBody = absl::FunctionRef<void(Emitter&)>;

absl::StatusOr<Code> Compile(KernelBody body, const Target& target);

// An object file for LinkWasm, which exports the kernel under its `number`.
absl::StatusOr<std::string> CompileForWasm(KernelBody body,
                                           const Target& target, size_t number);

enum class Language : uint8_t { kMlir, kLlvm, kAssembly };

absl::StatusOr<std::string> Print(KernelBody body, const Target& target,
                                  Language language);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_BACKEND_H_
