// Emits the loops of a Walk.

#ifndef WELDNN_CODEGEN_EVALUATION_LOOPS_H_
#define WELDNN_CODEGEN_EVALUATION_LOOPS_H_

#include "absl/functional/function_ref.h"
#include "codegen/evaluation/walk.h"

namespace weldnn::codegen {

// Calls `body` with vectors that cover the walk. If `shared`, it is spread over
// the kernel's tasks. A walk that transposes may visit an element twice.
void ForEachVector(Evaluator& evaluator, const Walk& walk, bool shared,
                   Prober probe,
                   absl::FunctionRef<void(const Index& flat)> body);

// Computes the box of node `id` that starts at `origin` into `memory`, which is
// addressed by the node's own positions.
void StageBox(Evaluator& evaluator, prim::Id id, const Position& origin,
              const Dims& box, Memory& memory);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_LOOPS_H_
