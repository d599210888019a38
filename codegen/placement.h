// Decides where in memory each value that a step reads or writes lies.

#ifndef WELDNN_CODEGEN_PLACEMENT_H_
#define WELDNN_CODEGEN_PLACEMENT_H_

#include <vector>

#include "codegen/evaluation/evaluator.h"
#include "graph/prim/kernel.h"
#include "runtime/program.h"

namespace weldnn::codegen {

// One step's kernel, and how the tensors that it is called with are laid out.
struct Call {
  const prim::Kernel* kernel;
  ArgumentStrides strides;
};

// Fills in the constants, repeats and arena of `program`, and a step with its
// arguments for each of the calls that it returns. If the program is to run in
// place but its steps cannot, the arena gets room for a copy of the input.
std::vector<Call> Place(const prim::FusedGraph& fused, Program& program);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_PLACEMENT_H_
