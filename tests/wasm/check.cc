// Network::Check for WebAssembly, in place of tests/differential/check.cc: both
// modules against the reference evaluator, and three threads against one.

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "graph/printer.h"
#include "graph/reference/evaluate.h"
#include "graph/sizes.h"
#include "gtest/gtest.h"
#include "tests/differential/is_close.h"
#include "tests/differential/network.h"
#include "tests/wasm/run_in_node.h"

namespace weldnn::test {
namespace {

void CheckModules(const Graph& graph, const std::vector<Tensor>& inputs,
                  uint32_t seed) {
  SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", ToString(graph)));
  const std::vector<Tensor> expected = EvaluateReference(graph, inputs).value();
  const auto runs =
      RunInNode(graph, inputs, {{.relaxed_simd = false}, {}, {.threads = 3}});
  ASSERT_TRUE(runs.ok()) << runs.status();
  for (size_t i = 0; i < expected.size(); ++i) {
    SCOPED_TRACE(absl::StrCat("output ", i));
    ASSERT_TRUE(IsClose((*runs)[0][i], expected[i]));
    ASSERT_TRUE(IsClose((*runs)[1][i], expected[i])) << "with relaxed SIMD";
    ASSERT_TRUE(AsText((*runs)[1][i].data) == AsText((*runs)[2][i].data))
        << "the threads change it";
  }
}

}  // namespace

void Network::Check(const std::vector<Operand>& outputs) const {
  ASSERT_TRUE(status().ok()) << status();
  CheckModules(Finish(outputs), inputs_, variant_);
}

// A module has fixed sizes: here, those of the first call.
void Network::CheckAt(const std::vector<Operand>& outputs,
                      const std::vector<Sizes>& calls) {
  ASSERT_TRUE(status().ok()) << status();
  CheckModules(AtSizes(Finish(outputs), calls[0]).value(), InputsAt(calls[0]),
               variant_);
}

}  // namespace weldnn::test
