// ONNX's node tests on the reference evaluator. Each must be right or refused.

#include "tests/formats/onnx/node_cases.h"

#include <iostream>
#include <string>

#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"

namespace weldnn {
namespace {

// docs/onnx.md states both numbers.
constexpr int kInScope = 1326;
constexpr int kRight = 1250;

TEST(OnnxNodeCases, AreRightOrRefused) {
  int in_scope = 0;
  int right = 0;
  for (const std::string& name : NodeCaseNames()) {
    SCOPED_TRACE(name);
    const absl::Status status = CheckNodeCase(name, EvaluateReference);
    const absl::Status folded =
        CheckWithConstantInputs(name, EvaluateReference);
    EXPECT_TRUE(folded.ok() || !status.ok()) << folded;
    if (!IsInScope(name)) continue;
    ++in_scope;
    if (status.ok()) {
      ++right;
    } else {
      std::cout << status.message() << "\n";
    }
  }
  EXPECT_EQ(in_scope, kInScope);
  EXPECT_EQ(right, kRight);
}

}  // namespace
}  // namespace weldnn
