#include "codegen/kernels/kernels.h"

#include "codegen/fusion/walk.h"

namespace weldnn::codegen {
namespace {

void MaterializeWhole(Evaluator& evaluator, prim::Id id, Memory& memory,
                      bool shared) {
  const Shape& shape = evaluator.graph()[id].shape();
  Materialize(evaluator, id, Position(shape.size()), shape, memory, shared);
}

}  // namespace

int64_t EmitKernel(Emitter& emitter, const prim::Kernel& kernel,
                   const ArgumentStrides& strides) {
  Evaluator evaluator(emitter, kernel, strides);
  for (prim::Id id : kernel.hoisted) {
    Memory memory = evaluator.AllocateScratch(kernel.body[id].type.data_type,
                                              kernel.body[id].shape());
    MaterializeWhole(evaluator, id, memory, /*shared=*/false);
    evaluator.Bind(id, memory);
  }
  switch (kernel.schedule.form) {
    case prim::Form::kMap:
      MaterializeWhole(evaluator, kernel.body.outputs[0], evaluator.Output(0),
                       /*shared=*/true);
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
  }
  return evaluator.scratch_bytes();
}

}  // namespace weldnn::codegen
