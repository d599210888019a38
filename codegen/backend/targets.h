// The CPUs that code can be generated for.

#ifndef WELDNN_CODEGEN_BACKEND_TARGETS_H_
#define WELDNN_CODEGEN_BACKEND_TARGETS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "graph/prim/target.h"

namespace weldnn::codegen {

// The CPU that this process runs on.
Target HostTarget();

// WebAssembly with SIMD128. Its programs go into no .weld file, so FindTarget
// does not know it.
Target WasmTarget();

// Lets Fma be fused where the engine's CPU can. Schedules stay the same.
Target WithRelaxedSimd(Target wasm);

// By a name such as "host" or "x86-64-v3". The error lists them all.
absl::StatusOr<Target> FindTarget(std::string_view name);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_TARGETS_H_
