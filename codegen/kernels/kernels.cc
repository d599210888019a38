#include "codegen/kernels/kernels.h"

#include "codegen/evaluation/loops.h"

namespace weldnn::codegen {

Dim EmitKernel(Emitter& emitter, const prim::Kernel& kernel,
               const ArgumentStrides& strides,
               const std::vector<std::string>& symbols) {
  SizeValues sizes(emitter, symbols, static_cast<int>(strides.size()));
  Evaluator evaluator(sizes, kernel, strides);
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
  return sizes.failure().value_or(evaluator.scratch_bytes());
}

}  // namespace weldnn::codegen
