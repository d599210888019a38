// Respells a kernel's LLVM IR so that WebAssembly engines run it fast.

#ifndef WELDNN_CODEGEN_BACKEND_WASM_IDIOMS_H_
#define WELDNN_CODEGEN_BACKEND_WASM_IDIOMS_H_

namespace llvm {
class Function;
}  // namespace llvm

namespace weldnn::codegen {

// Comes after all other changes to the IR.
//
// A load or store has an offset that costs nothing, but LLVM uses it only where
// it knows that the sum does not wrap, and an index's variable part may well
// lie before its tensor. It never lies before address 0 while the offset is at
// most wasm::kLowestAddress, so such sums are marked.
//
// Each llvm.fmuladd becomes relaxed SIMD's multiply-add. Without
// `relaxed_simd`, its product of bytes becomes two of int16.
void UseWasmIdioms(llvm::Function& function, bool relaxed_simd);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_WASM_IDIOMS_H_
