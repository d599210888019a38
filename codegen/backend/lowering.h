// Builds a kernel in MLIR, and lowers it to LLVM IR.

#ifndef WELDNN_CODEGEN_BACKEND_LOWERING_H_
#define WELDNN_CODEGEN_BACKEND_LOWERING_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "codegen/backend/backend.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace weldnn::codegen {

inline constexpr const char* kKernelSymbol = "kernel";

std::string PrintMlir(KernelBody body, const Target& target);

absl::StatusOr<std::unique_ptr<llvm::Module>> LowerToLlvm(
    KernelBody body, const Target& target, llvm::LLVMContext& context);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_LOWERING_H_
