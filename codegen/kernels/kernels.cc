#include "codegen/kernels/kernels.h"

#include "codegen/evaluation/walk.h"

namespace weldnn::codegen {

int64_t EmitKernel(Emitter& emitter, const prim::Kernel& kernel,
                   const ArgumentStrides& strides) {
  Evaluator evaluator(emitter, kernel, strides);
  for (prim::Id id : kernel.hoisted) {
    const auto& [data_type, shape] = kernel.body[id].type;
    Memory memory = evaluator.AllocateScratch(data_type, shape);
    StageBox(evaluator, id, Position(shape.size()), shape, memory);
    evaluator.Bind(id, memory);
  }
  switch (kernel.schedule.form) {
    case prim::Form::kMap:
      EmitMap(evaluator);
      break;
    case prim::Form::kReduce:
      EmitReduce(evaluator);
      break;
    case prim::Form::kScan:
      EmitScan(evaluator);
      break;
    case prim::Form::kScatter:
      EmitScatter(evaluator);
      break;
    case prim::Form::kWindow:
      EmitWindow(evaluator);
      break;
    case prim::Form::kTiled:
      EmitTiled(evaluator);
      break;
    case prim::Form::kWinograd:
      EmitWinograd(evaluator);
      break;
    case prim::Form::kAttention:
      EmitAttention(evaluator);
      break;
  }
  return evaluator.scratch_bytes();
}

}  // namespace weldnn::codegen
