// Runs primitives one by one, so that decomposition is tested without the
// passes and the code generator behind it.

#ifndef WELDNN_TESTS_PASSES_DECOMPOSE_INTERPRETER_H_
#define WELDNN_TESTS_PASSES_DECOMPOSE_INTERPRETER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/dim.h"
#include "graph/graph.h"
#include "graph/prim/graph.h"
#include "weldnn/tensor.h"

namespace weldnn {

// Decomposes `graph` and runs it, rounding as generated code does. A node that
// breaks the rules of graph/prim/graph.h fails the current test.
absl::StatusOr<std::vector<Tensor>> RunDecomposed(
    const Graph& graph, absl::Span<const Tensor> inputs);

// Runs what an open graph decomposed into, at the sizes of one call.
std::vector<Tensor> Interpret(const prim::Graph& graph, const Sizes& sizes,
                              absl::Span<const Tensor> inputs);

}  // namespace weldnn

#endif  // WELDNN_TESTS_PASSES_DECOMPOSE_INTERPRETER_H_
