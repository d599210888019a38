// Network::Check for WebAssembly, in place of tests/differential/check.cc: both
// modules against the reference evaluator, and three threads against one.

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "graph/printer.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "tests/differential/is_close.h"
#include "tests/differential/network.h"
#include "tests/wasm/run_in_node.h"

namespace weldnn::test {
namespace {

// One folder serves all the calls.
void CheckModules(const Graph& graph,
                  const std::vector<std::vector<Tensor>>& calls,
                  uint32_t seed) {
  SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", ToString(graph)));
  const auto model = WasmModel::Compile(graph);
  ASSERT_TRUE(model.ok()) << model.status();
  for (size_t call = 0; call < calls.size(); ++call) {
    SCOPED_TRACE(absl::StrCat("call ", call));
    const std::vector<Tensor> expected =
        EvaluateReference(graph, calls[call]).value();
    std::vector<std::vector<Tensor>> runs;
    for (const LoadOptions& load :
         {LoadOptions{.relaxed_simd = false}, {}, {.threads = 3}}) {
      const auto outputs = (*model)->Run(calls[call], load);
      ASSERT_TRUE(outputs.ok()) << outputs.status();
      runs.push_back(*outputs);
    }
    for (size_t i = 0; i < expected.size(); ++i) {
      SCOPED_TRACE(absl::StrCat("output ", i));
      ASSERT_TRUE(IsClose(runs[0][i], expected[i]));
      ASSERT_TRUE(IsClose(runs[1][i], expected[i])) << "with relaxed SIMD";
      ASSERT_TRUE(AsText(runs[1][i].data) == AsText(runs[2][i].data))
          << "the threads change it";
    }
  }
}

}  // namespace

void Network::Check(const std::vector<Operand>& outputs) const {
  ASSERT_TRUE(status().ok()) << status();
  CheckModules(Finish(outputs), {inputs_}, variant_);
}

void Network::CheckAt(const std::vector<Operand>& outputs,
                      const std::vector<Sizes>& calls) {
  ASSERT_TRUE(status().ok()) << status();
  std::vector<std::vector<Tensor>> inputs;
  for (const Sizes& sizes : calls) inputs.push_back(InputsAt(sizes));
  CheckModules(Finish(outputs), inputs, variant_);
}

}  // namespace weldnn::test
