// Compiles a graph to WebAssembly, and runs it in Node.

#ifndef WELDNN_TESTS_WASM_RUN_IN_NODE_H_
#define WELDNN_TESTS_WASM_RUN_IN_NODE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "graph/graph.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

// As `load` of model.mjs takes them.
struct LoadOptions {
  bool relaxed_simd = true;
  int threads = 1;
};

// The graph's outputs for each of `loads`. Tensors are in the graph's order.
absl::StatusOr<std::vector<std::vector<Tensor>>> RunInNode(
    const Graph& graph, absl::Span<const Tensor> inputs,
    absl::Span<const LoadOptions> loads);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_WASM_RUN_IN_NODE_H_
