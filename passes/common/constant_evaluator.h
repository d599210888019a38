// Evaluates the few primitives that prepare weights, at the speed of memory.
// Views cost nothing here either: a value is memory and strides.

#ifndef WELDNN_PASSES_COMMON_CONSTANT_EVALUATOR_H_
#define WELDNN_PASSES_COMMON_CONSTANT_EVALUATOR_H_

#include "absl/status/status.h"
#include "graph/prim/graph.h"
#include "weldnn/buffer.h"

namespace weldnn::passes {

bool CanEvaluate(const prim::Node& node);

// Writes node `id` in row-major order to `result`. All beneath it must be nodes
// that it CanEvaluate.
absl::Status EvaluateConstant(const prim::Graph& graph, prim::Id id,
                              Buffer result);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_COMMON_CONSTANT_EVALUATOR_H_
