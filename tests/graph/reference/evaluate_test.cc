// Results worked out from the operators' definitions.

#include "graph/reference/evaluate.h"

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using enum DataType;

class EvaluateTest : public testing::Test {
 protected:
  Operand Values(const TensorType& type, const std::vector<Number>& values) {
    return b_.Constant(type, values);
  }
  Operand Row(DataType type, const std::vector<Number>& values) {
    return Values({type, {std::ssize(values)}}, values);
  }

  // The elements of `y`, with spaces between them.
  std::string Text(Operand y) {
    const Tensor result =
        EvaluateReference(b_.Build({{"y", y}}).value(), {}).value().at(0);
    std::vector<std::string> elements;
    for (int64_t i = 0; i < result.type.element_count(); ++i) {
      const Number element = result.Get(i);
      elements.push_back(std::isnan(element.As<double>()) ? "nan"
                                                          : element.ToString());
    }
    return absl::StrJoin(elements, " ");
  }

  GraphBuilder b_;
};

TEST_F(EvaluateTest, IntegerDivisionNeverTraps) {
  EXPECT_EQ(Text(b_.Div(Row(kInt64, {-7, 7, INT64_MIN, INT64_MAX}),
                        Row(kInt64, {2, 0, -1, 3}))),
            "-3 0 -9223372036854775808 3074457345618258602");
}

TEST_F(EvaluateTest, IntegerPowersWrap) {
  EXPECT_EQ(Text(b_.Pow(Row(kInt8, {3, -2, 2, -1, 0, 0}),
                        Row(kInt8, {5, 3, -1, -3, -1, 0}))),
            "-13 -8 0 -1 0 1");
}

TEST_F(EvaluateTest, CastsSaturateFloatsAndWrapIntegers) {
  EXPECT_EQ(Text(b_.Cast(Row(kFloat32, {-1.9, 300, -1e30, NAN}), kInt8)),
            "-1 127 -128 0");
  EXPECT_EQ(Text(b_.Cast(Row(kInt32, {-1, 258}), kUint8)), "255 2");
}

TEST_F(EvaluateTest, GatherNDOfOneFullIndexIsAScalar) {
  const Operand x = Values({kFloat32, {2, 3}}, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(Text(b_.GatherND(x, Row(kInt32, {1, -2}))), "5");
}

TEST_F(EvaluateTest, NaNPassesThroughExtremes) {
  const Operand x = Row(kFloat32, {-1, NAN, 9});
  EXPECT_EQ(Text(b_.Relu(x)), "0 nan 9");
  EXPECT_EQ(Text(b_.Clamp(x, {.min_value = 0, .max_value = 6})), "0 nan 6");
  EXPECT_EQ(Text(b_.Min(b_.Constant(kFloat32, 0), x)), "-1 nan 0");
  EXPECT_EQ(Text(b_.ReduceMax(x)), "nan");
  EXPECT_EQ(Text(b_.ArgMin(x, 0)), "1");
}

TEST_F(EvaluateTest, OperatorsWithoutConformanceCases) {
  const Operand x = Row(kFloat16, {0.5, 1.5, -2.5, NAN, -INFINITY});
  EXPECT_EQ(Text(b_.RoundEven(x)), "0 2 -2 nan -inf");
  EXPECT_EQ(Text(b_.IsNaN(x)), "0 0 0 1 0");
  EXPECT_EQ(Text(b_.IsInfinite(x)), "0 0 0 0 1");
}

TEST_F(EvaluateTest, RoundsOncePerNode) {
  const Operand one = Row(kFloat16, {1});
  EXPECT_EQ(Text(b_.ReduceSum(Row(kFloat16, {2048, 1, 1}))), "2050");
  EXPECT_EQ(Text(b_.Add(b_.Add(Row(kFloat16, {2048}), one), one)), "2048");
}

TEST_F(EvaluateTest, LogSumExpAndSoftmaxSurviveInfinities) {
  const Operand x = Values(
      {kFloat32, {3, 2}}, {-INFINITY, -INFINITY, INFINITY, 0, 1000, -INFINITY});
  EXPECT_EQ(Text(b_.ReduceLogSumExp(x, {.axes = {1}})), "-inf inf 1000");
  EXPECT_EQ(Text(b_.Softmax(Row(kFloat32, {1000, -INFINITY, 1000}), 0)),
            "0.5 0 0.5");
}

TEST_F(EvaluateTest, TransposedConvolutionSpreadsEachInput) {
  EXPECT_EQ(
      Text(b_.ConvTranspose2d(Values({kFloat32, {1, 1, 1, 2}}, {1, 10}),
                              Values({kFloat32, {1, 1, 1, 3}}, {1, 2, 3}),
                              {.padding = {0, 0, 1, 0}, .strides = {1, 2}})),
      "2 13 20 30");
}

TEST_F(EvaluateTest, PoolsLeaveOutThePadding) {
  const Operand x = Values({kFloat32, {1, 1, 1, 2}}, {-3, -4});
  const Pool2dOptions options = {.window_dimensions = {1, 2},
                                 .padding = {0, 0, 1, 2}};
  EXPECT_EQ(Text(b_.AveragePool2d(x, options)), "-3 -3.5 -4 0");
  EXPECT_EQ(Text(b_.L2Pool2d(x, options)), "3 5 4 0");
  EXPECT_EQ(Text(b_.MaxPool2d(x, options)), "-3 -3 -4 0");
  EXPECT_EQ(Text(b_.Apply(Op::kMaxPool2d, {x},
                          {{"windowDimensions", Shape{1, 2}},
                           {"padding", Shape{0, 0, 1, 2}},
                           {"emptyIsLowest", true}})[0]),
            "-3 -3 -4 -inf");
}

TEST_F(EvaluateTest, NearestResamplingRoundsTiesDown) {
  EXPECT_EQ(Text(b_.Resample2d(Values({kFloat32, {1, 1, 1, 4}}, {1, 2, 3, 4}),
                               {.sizes = {1, 2}})),
            "1 3");
}

TEST_F(EvaluateTest, IndicesAreClampedAndTheLastUpdateStays) {
  const Operand x = Row(kInt32, {1, 2, 3});
  const Operand indices = Row(kInt64, {-1, INT64_MIN, 7});
  EXPECT_EQ(Text(b_.Gather(x, indices)), "3 1 3");
  EXPECT_EQ(Text(b_.ScatterElements(x, indices, Row(kInt32, {7, 8, 9}))),
            "8 2 9");
}

TEST_F(EvaluateTest, KeepsAnOutputThatIsReadAgain) {
  const Tensor x = Tensor::Zeros({kInt32, {}}).value();
  const Operand y = b_.Add(b_.Input("x", x.type), b_.Constant(kInt32, 3));
  const Graph graph = b_.Build({{"y", y}, {"z", b_.Mul(y, y)}}).value();
  const std::vector<Tensor> results = EvaluateReference(graph, {x}).value();
  EXPECT_EQ(results.at(0).Get(0).As<int>(), 3);
  EXPECT_EQ(results.at(1).Get(0).As<int>(), 9);
}

TEST_F(EvaluateTest, RangeStepsAnyWayAndWraps) {
  EXPECT_EQ(Text(b_.Range(-1, 3)), "-1 0 1");
  EXPECT_EQ(Text(b_.Range(5, 3, -4)), "5 1 -3");
  EXPECT_EQ(Text(b_.Range(7, 2, 0)), "7 7");
  EXPECT_EQ(Text(b_.Range(INT64_MAX, 2)),
            "9223372036854775807 -9223372036854775808");
}

TEST_F(EvaluateTest, TakesOpenSizesFromTheInputs) {
  const Dim n = Dim::Named("n", {.max = 9});
  const Operand sum =
      b_.Add(b_.Input("x", kInt64, {n}), b_.Input("y", kInt64, {n}));
  const Graph graph =
      b_.Build({{"z", b_.Add(sum, b_.Range(10 * n, n))}}).value();
  // The last element, or the error.
  const auto last = [&](const Shape& x, const Shape& y) {
    const auto results =
        EvaluateReference(graph, {Tensor::Zeros({kInt64, x}).value(),
                                  Tensor::Zeros({kInt64, y}).value()});
    return results.ok() ? results->at(0).Get(x[0] - 1).ToString()
                        : std::string(results.status().message());
  };
  EXPECT_EQ(last({1}, {1}), "10");
  EXPECT_EQ(last({4}, {4}), "43");
  EXPECT_EQ(last({4}, {1}),
            R"(input "y": dimension "n" is 1 on axis 0, but 4 in input "x")");
  EXPECT_EQ(last({10}, {10}),
            R"(input "x": dimension "n" is 10, but must be from 1 to 9)");
  EXPECT_EQ(last({4}, {4, 1}),
            R"(input "y" is int64[4,1], but must be int64[n])");
}

TEST_F(EvaluateTest, RefusesWrongInputs) {
  const Graph graph =
      b_.Build({{"y", b_.Relu(b_.Input("x", {kFloat32, {2}}))}}).value();
  EXPECT_EQ(EvaluateReference(graph, {}).status().message(),
            "got 0 inputs, but the graph has 1");
  EXPECT_EQ(EvaluateReference(graph, {Tensor::Zeros({kFloat32, {3}}).value()})
                .status()
                .message(),
            "input x is float32[3], but the graph takes float32[2]");
}

}  // namespace
}  // namespace weldnn
