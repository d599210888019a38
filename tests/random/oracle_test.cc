#include "tests/random/oracle.h"

#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "weldnn/builder.h"

namespace weldnn::test {
namespace {

// Of the claim that sigmoid(x) is 1.
absl::Status JudgeSigmoidIsOne(double x) {
  const auto scalar = [](DataType type, double value) {
    return MakeTensor({type, {}}, [&](int64_t) { return Number(value); });
  };
  GraphBuilder b;
  const Operand y = b.Equal(b.Sigmoid(b.Input("x", {DataType::kFloat32, {}})),
                            b.Input("one", {DataType::kFloat32, {}}));
  const Sample sample = {b.Build({{"y", y}}).value(),
                         {{"x", scalar(DataType::kFloat32, x)},
                          {"one", scalar(DataType::kFloat32, 1)}}};
  return Judge(sample, EvaluateReference(sample.graph, sample.inputs()).value(),
               {scalar(DataType::kUint8, 1)});
}

TEST(Judge, OnlyRoundingMayMakeNumbersEqual) {
  EXPECT_TRUE(absl::IsUnknown(JudgeSigmoidIsOne(16)));          // 1 - 1e-7
  EXPECT_TRUE(absl::IsInvalidArgument(JudgeSigmoidIsOne(10)));  // 1 - 5e-5
}

}  // namespace
}  // namespace weldnn::test
