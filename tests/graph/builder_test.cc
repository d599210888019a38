#include "weldnn/builder.h"

#include <gtest/gtest.h>

#include <array>

#include "absl/types/span.h"
#include "graph/printer.h"

namespace weldnn {
namespace {

using enum DataType;

TensorType F(Shape shape) { return {kFloat32, std::move(shape)}; }

// The graph as text, or the error.
std::string Outcome(const GraphBuilder& b, const NamedOperands& outputs) {
  const absl::StatusOr<Graph> graph = b.Build(outputs);
  return graph.ok() ? ToString(*graph) : std::string(graph.status().message());
}

std::string ErrorOf(absl::FunctionRef<Operand(GraphBuilder&)> make) {
  GraphBuilder b;
  return Outcome(b, {{"y", make(b)}});
}

TEST(GraphBuilder, BuildsAndPrints) {
  GraphBuilder b;
  const Operand x = b.Input("x", F({4, 3}));
  const Operand half = b.Constant(kFloat32, 0.5);
  const Operand weights = b.Constant(F({3, 3}), std::vector<float>(9));
  const std::vector<Operand> parts = b.Split(b.Mul(x, half), 2);
  const Operand y = b.Gemm(b.Concat({parts[1], parts[0]}, 0), weights,
                           {.b_transpose = true, .label = "head"});
  EXPECT_EQ(Outcome(b, {{"y", y}}), R"(%0 = input "x" : float32[4,3]
%1 = constant [0.5] : float32[]
%2 = constant : float32[3,3]
%3 = mul(a=%0, b=%1) : float32[4,3]
%4, %5 = split(input=%3, splits=[2,2]) : float32[2,3], float32[2,3]
%6 = concat(inputs=[%5, %4], axis=0) : float32[4,3]
%7 = gemm [head](a=%6, b=%2, bTranspose=true) : float32[4,3]
output "y" = %7
)");
}

TEST(GraphBuilder, AnyOperandCanBeAnOutputAndUnusedInputsStay) {
  GraphBuilder b;
  const Operand x = b.Input("x", F({2}));
  b.Input("unused", {kInt4, {3}});
  const Operand one = b.Constant(kInt8, 1);
  EXPECT_EQ(Outcome(b, {{"x", x}, {"again", x}, {"one", one}}),
            R"(%0 = input "x" : float32[2]
%1 = input "unused" : int4[3]
%2 = constant [1] : int8[]
output "x" = %0
output "again" = %0
output "one" = %2
)");
}

TEST(GraphBuilder, SharesBuffersAndCopiesElements) {
  GraphBuilder b;
  const Tensor shared = Tensor::Zeros(F({2})).value();
  std::array<float, 2> floats = {1.5, -2};
  b.Constant(shared);
  b.Constant(F({2}), absl::MakeSpan(floats));
  b.Constant({kFloat16, {2}}, floats);
  b.Constant({kInt64, {1}}, {INT64_MAX});
  const Operand last = b.Constant({kInt4, {3}}, {-8, 0, 7});
  floats = {};
  EXPECT_EQ(
      b.Build({{"y", last}})->values[0].constant.value_or(Buffer()).data(),
      shared.data.data());
  EXPECT_EQ(Outcome(b, {{"y", last}}), R"(%0 = constant [0,0] : float32[2]
%1 = constant [1.5,-2] : float32[2]
%2 = constant [1.5,-2] : float16[2]
%3 = constant [9223372036854775807] : int64[1]
%4 = constant [-8,0,7] : int4[3]
output "y" = %4
)");
}

TEST(GraphBuilder, KeepsTheFirstErrorAndGoesOnSafely) {
  GraphBuilder b;
  const Operand x = b.Input("x", F({1, 3, 224, 224}));
  const Operand bad =
      b.Conv2d(x, b.Input("w", F({8, 4, 3, 3})), {.label = "stem"});
  EXPECT_FALSE(b.status().ok());
  EXPECT_EQ(b.TypeOf(bad), TensorType());
  EXPECT_EQ(b.Split(bad, 3).size(), 3);
  EXPECT_EQ(b.Split(bad, {1, 2}).size(), 2);
  EXPECT_EQ(b.Split(bad, -1).size(), 1);
  EXPECT_EQ(b.Lstm(bad, bad, bad, 1, 1, {.return_sequence = true}).size(), 3);
  b.Input("", F({0}));
  EXPECT_EQ(Outcome(b, {{"y", b.Relu(x)}}),
            "conv2d [stem]: filter has 4 input channels, but input "
            "[1,3,224,224] with groups=1 needs 3");
}

TEST(GraphBuilder, RefusesOperandsThatAreNotItsOwn) {
  GraphBuilder other;
  const Operand foreign = other.Input("x", F({2, 2}));
  EXPECT_EQ(
      ErrorOf([&](GraphBuilder& b) {
        return b.Add(b.Input("x", F({2, 2})), foreign);
      }),
      "add: b belongs to another builder, but must come from this builder");
  EXPECT_EQ(
      ErrorOf([&](GraphBuilder&) { return foreign; }),
      R"(output "y" belongs to another builder, but must come from this builder)");
  EXPECT_EQ(ErrorOf([](GraphBuilder& b) {
              return b.LayerNormalization(b.Input("x", F({2})),
                                          {.bias = Operand()});
            }),
            "layerNormalization: bias is an empty Operand, but must come from "
            "this builder");
}

TEST(GraphBuilder, RefusesBadNames) {
  EXPECT_EQ(ErrorOf([](GraphBuilder& b) { return b.Input("", F({})); }),
            "an input has an empty name, but each needs one");
  EXPECT_EQ(ErrorOf([](GraphBuilder& b) {
              return b.Add(b.Input("x", F({})), b.Input("x", F({})));
            }),
            R"(two inputs are named "x", but each needs a name of its own)");
  GraphBuilder b;
  const Operand x = b.Input("x", F({}));
  EXPECT_EQ(Outcome(b, {}), "the graph has no outputs, but needs at least one");
  EXPECT_EQ(Outcome(b, {{"", x}}),
            "an output has an empty name, but each needs one");
  EXPECT_EQ(Outcome(b, {{"y", x}, {"y", x}}),
            R"(two outputs are named "y", but each needs a name of its own)");
}

TEST(GraphBuilder, RefusesBadSizes) {
  EXPECT_EQ(
      ErrorOf([](GraphBuilder& b) { return b.Input("x", F({-1})); }),
      R"(input "x": float32[-1] has a dimension of -1, but each must be from 1 to 2147483647)");
  EXPECT_EQ(ErrorOf([](GraphBuilder& b) {
              return b.Constant(F({2}), Buffer::Allocate(7).value());
            }),
            "constant: the data has 7 bytes, but float32[2] needs 8");
  EXPECT_EQ(
      ErrorOf([](GraphBuilder& b) { return b.Constant(F({2}), {1, 2, 3}); }),
      "constant: the data has 3 elements, but float32[2] needs 2");
}

TEST(GraphBuilder, ApplyGivesEveryOperandASlot) {
  GraphBuilder b;
  const Operand x = b.Input("x", F({1, 1}));
  b.Apply(Op::kGemm, {x, x});
  const Operand y = b.Apply(Op::kLayerNormalization, {x, std::nullopt, x},
                            {{"axes", Shape{0, 1}}})[0];
  const Graph graph = b.Build({{"y", y}}).value();
  EXPECT_EQ(graph.nodes[0].operands, (std::vector<ValueId>{0, 0, kNoValue}));
  EXPECT_EQ(graph.nodes[1].operands, (std::vector<ValueId>{0, kNoValue, 0}));
  b.Apply(Op::kRelu, {x, Operand()});
  EXPECT_EQ(b.status().message(), "relu: got 2 operands, but takes at most 1");
}

TEST(GraphBuilder, OperandsAndTypesOutliveGrowthAndAMove) {
  GraphBuilder first;
  Operand y = first.Input("x", F({2, 3}));
  GraphBuilder b = std::move(first);
  const TensorType& type = b.TypeOf(y);
  for (int i = 0; i < 100000; ++i) y = b.Relu(y);
  EXPECT_EQ(type, F({2, 3}));
  EXPECT_EQ(b.Build({{"y", y}})->nodes.size(), 100000);
}

}  // namespace
}  // namespace weldnn
