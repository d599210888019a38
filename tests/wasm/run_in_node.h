// Compiles a graph to WebAssembly, and runs it in Node.

#ifndef WELDNN_TESTS_WASM_RUN_IN_NODE_H_
#define WELDNN_TESTS_WASM_RUN_IN_NODE_H_

#include <filesystem>
#include <memory>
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

// A graph's folder. Node keeps it loaded, so each call meets the memory as the
// earlier ones left it.
class WasmModel {
 public:
  // It refers to the graph.
  static absl::StatusOr<std::unique_ptr<WasmModel>> Compile(const Graph& graph);
  WasmModel(const WasmModel&) = delete;
  WasmModel& operator=(const WasmModel&) = delete;
  ~WasmModel();

  // Tensors are in the graph's order. A call that no program serves
  // NeedsAnotherProgram.
  absl::StatusOr<std::vector<Tensor>> Run(absl::Span<const Tensor> inputs,
                                          const LoadOptions& load) const;

 private:
  explicit WasmModel(const Graph& graph);

  const Graph& graph_;
  const std::filesystem::path folder_;
};

// The graph's outputs for each of `loads`.
absl::StatusOr<std::vector<std::vector<Tensor>>> RunInNode(
    const Graph& graph, absl::Span<const Tensor> inputs,
    absl::Span<const LoadOptions> loads);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_WASM_RUN_IN_NODE_H_
