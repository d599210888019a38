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

void Network::Check(const std::vector<Operand>& outputs) const {
  ASSERT_TRUE(status().ok()) << status();
  const Graph graph = Finish(outputs);
  SCOPED_TRACE(absl::StrCat("seed ", variant_, "\n", ToString(graph)));
  const std::vector<Tensor> expected =
      EvaluateReference(graph, inputs_).value();
  const auto runs =
      RunInNode(graph, inputs_, {{.relaxed_simd = false}, {}, {.threads = 3}});
  ASSERT_TRUE(runs.ok()) << runs.status();
  for (size_t i = 0; i < expected.size(); ++i) {
    SCOPED_TRACE(absl::StrCat("output ", i));
    ASSERT_TRUE(IsClose((*runs)[0][i], expected[i]));
    ASSERT_TRUE(IsClose((*runs)[1][i], expected[i])) << "with relaxed SIMD";
    ASSERT_TRUE(AsText((*runs)[1][i].data) == AsText((*runs)[2][i].data))
        << "the threads change it";
  }
}

}  // namespace weldnn::test
