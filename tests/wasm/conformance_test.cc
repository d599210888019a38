// The conformance cases, as WebAssembly in Node: without relaxed SIMD, and
// with.

#include "tests/conformance/harness.h"
#include "tests/wasm/run_in_node.h"

namespace weldnn::conformance {
namespace {

absl::StatusOr<Runs> RunBothModules(const Graph& graph,
                                    absl::Span<const Tensor> inputs) {
  return test::RunInNode(graph, inputs,
                         {{.relaxed_simd = false}, {.relaxed_simd = true}});
}

const bool kRegistered =
    RegisterCasesOfMany("Wasm", "conformance/compute", RunBothModules);

}  // namespace
}  // namespace weldnn::conformance
