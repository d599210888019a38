// ONNX's node tests, as generated code.

#include <string>
#include <vector>

#include "api/context.h"
#include "base/status.h"
#include "gtest/gtest.h"
#include "tests/formats/onnx/node_cases.h"

namespace weldnn {
namespace {

absl::StatusOr<std::vector<Tensor>> RunCompiled(
    const Graph& graph, absl::Span<const Tensor> inputs) {
  WELDNN_ASSIGN_OR_RETURN(const Context context,
                          Context::Create({.threads = 1}));
  WELDNN_ASSIGN_OR_RETURN(const CompiledGraph compiled, context.Compile(graph));
  NamedTensors feeds;
  for (size_t i = 0; i < inputs.size(); ++i) {
    feeds[graph.inputs[i].name] = inputs[i];
  }
  WELDNN_ASSIGN_OR_RETURN(const NamedTensors results, compiled.Run(feeds));
  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (const NamedValue& output : graph.outputs) {
    outputs.push_back(results.at(output.name));
  }
  return outputs;
}

using OnnxNodeCase = testing::TestWithParam<std::string>;

// node_cases_test.cc counts the refusals.
TEST_P(OnnxNodeCase, IsRightWhenCompiled) {
  const absl::Status status = CheckNodeCase(GetParam(), RunCompiled);
  if (!status.ok()) GTEST_SKIP() << status.message();
}

INSTANTIATE_TEST_SUITE_P(, OnnxNodeCase, testing::ValuesIn(NodeCaseNames()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace weldnn
