// Decides where in memory each value that a step reads or writes lies.

#ifndef WELDNN_CODEGEN_PLACEMENT_H_
#define WELDNN_CODEGEN_PLACEMENT_H_

#include <vector>

#include "base/dim.h"
#include "codegen/codegen.h"
#include "graph/prim/kernel.h"
#include "runtime/formula_table.h"
#include "runtime/program.h"

namespace weldnn::codegen {

// One step's kernel, and how the tensors that it is called with are laid out.
struct Call {
  const prim::Kernel* kernel;
  std::vector<Dims> strides;
  bool is_needless = false;  // It would copy a tensor onto itself.
};

// Fills in the constants, repeats and blocks of `program`, and a step with its
// arguments for each of the calls that it returns. If the program is to run in
// place but its steps cannot, the arena gets room for a copy of the input.
//
// All figures go to `program.open`, whose table `formulas` writes.
std::vector<Call> Place(const prim::FusedGraph& fused, const Ports& ports,
                        FormulaWriter& formulas, Program& program);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_PLACEMENT_H_
