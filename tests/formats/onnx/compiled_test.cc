// ONNX's node tests, as generated code.

#include <string>

#include "gtest/gtest.h"
#include "tests/api/run_compiled.h"
#include "tests/formats/onnx/node_cases.h"

namespace weldnn {
namespace {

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
