// Links kernels into a WebAssembly module, with LLD as a library.

#ifndef WELDNN_CODEGEN_BACKEND_WASM_LINKER_H_
#define WELDNN_CODEGEN_BACKEND_WASM_LINKER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/wasm/module.h"

namespace weldnn::codegen {

// `objects` come from CompileForWasm. A reference to anything outside them is
// an error. LLD resets LLVM's global options, so no other thread may be
// compiling meanwhile.
absl::StatusOr<wasm::Module> LinkWasm(const std::vector<std::string>& objects);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_WASM_LINKER_H_
