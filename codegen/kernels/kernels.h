// The emitters that own a kernel's loops, one for each prim::Form.

#ifndef WELDNN_CODEGEN_KERNELS_KERNELS_H_
#define WELDNN_CODEGEN_KERNELS_KERNELS_H_

#include <string>
#include <vector>

#include "codegen/evaluation/evaluator.h"

namespace weldnn::codegen {

// Emits a whole kernel, and returns how many bytes of scratch it needs: no
// value, if a formula has grown too long. If there are `symbols`, the argument
// after the tensors holds their values.
Dim EmitKernel(Emitter& emitter, const prim::Kernel& kernel,
               const ArgumentStrides& strides,
               const std::vector<std::string>& symbols);

void EmitMap(Evaluator& evaluator);
void EmitReduce(Evaluator& evaluator);
void EmitScan(Evaluator& evaluator);
void EmitScatter(Evaluator& evaluator);
void EmitWindow(Evaluator& evaluator);
void EmitTiled(Evaluator& evaluator);
void EmitWinograd(Evaluator& evaluator);
void EmitAttention(Evaluator& evaluator);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_KERNELS_KERNELS_H_
