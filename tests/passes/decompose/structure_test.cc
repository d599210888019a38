// The forms that later passes and the code generator rely on.

#include <cstdint>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "passes/decompose/decompose.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using enum DataType;
using prim::Opcode;

class StructureTest : public testing::Test {
 protected:
  Operand Input(const Dims& shape, DataType type = kFloat32) {
    return b_.Input(absl::StrCat("x", inputs_++), type, shape);
  }
  Operand Zeros(const Shape& shape) {
    return b_.Constant(Tensor::Zeros({kFloat32, shape}).value());
  }
  prim::Graph Decomposed(Operand y) {
    return Decompose(b_.Build({{"y", y}}).value());
  }

  GraphBuilder b_;

 private:
  int inputs_ = 0;
};

template <typename Primitive>
std::vector<prim::Node> All(const prim::Graph& graph) {
  std::vector<prim::Node> nodes = graph.nodes;
  std::erase_if(nodes,
                [](const prim::Node& node) { return !node.Is<Primitive>(); });
  return nodes;
}

TEST_F(StructureTest, LstmSizeIsIndependentOfSteps) {
  const auto size = [&](int64_t steps) {
    b_ = {};
    const prim::Graph graph =
        Decomposed(b_.Lstm(Input({steps, 2, 5}), Zeros({2, 12, 5}),
                           Zeros({2, 12, 3}), steps, 3,
                           {.return_sequence = true,
                            .direction = RecurrentDirection::kBoth})
                       .back());
    const std::vector<prim::Node> loops = All<prim::Loop>(graph);
    EXPECT_EQ(loops.size(), 2);
    return graph.size() + loops.at(0).As<prim::Loop>()->body->size();
  };
  EXPECT_EQ(size(3), size(100000));
}

TEST_F(StructureTest, OnlyAConstantRecurrentWeightIsInsideTheLoop) {
  const Tensor weight = Tensor::Zeros({kFloat32, {1, 9, 3}}).value();
  const auto loop = [&](Operand recurrent) {
    return All<prim::Loop>(Decomposed(b_.Gru(Input({4, 2, 5}), Zeros({1, 9, 5}),
                                             recurrent, 4, 3)[0]))
        .back();
  };
  const prim::Node inside = loop(b_.Constant(weight));
  EXPECT_EQ(inside.operands.size(), 2);
  const std::vector<prim::Node> constants =
      All<prim::Constant>(*inside.As<prim::Loop>()->body);
  EXPECT_EQ(constants.at(0).As<prim::Constant>()->data.data(),
            weight.data.data());
  EXPECT_EQ(loop(Input({1, 9, 3})).operands.size(), 3);
}

TEST_F(StructureTest, TransposedConvolutionIsOneConvWithPhases) {
  const prim::Graph graph = Decomposed(b_.ConvTranspose2d(
      Input({1, 2, 5, 1}), Zeros({2, 4, 3, 3}), {.strides = {2, 8}}));
  const std::vector<prim::Node> convs = All<prim::Conv>(graph);
  ASSERT_EQ(convs.size(), 1);
  const auto& [rows, columns] = convs[0].As<prim::Conv>()->window;
  ASSERT_EQ(rows.phases.size(), 2);
  EXPECT_EQ(rows.phases[0].taps, 2);
  EXPECT_EQ(rows.phases[1].taps, 1);
  EXPECT_EQ(columns.phases.size(), 3);  // The result is only that wide.
}

TEST_F(StructureTest, GlobalPoolIsAReduction) {
  const prim::Graph graph = Decomposed(b_.AveragePool2d(Input({1, 8, 7, 7})));
  EXPECT_EQ(All<prim::Reduce>(graph).size(), 1);
  EXPECT_TRUE(All<prim::Pool>(graph).empty());
  EXPECT_TRUE(All<prim::Constant>(graph).empty());
}

TEST_F(StructureTest, ClampLeavesOutAnAbsentBound) {
  const prim::Graph graph = Decomposed(b_.Clamp(Input({4}), {.max_value = 6}));
  const prim::Node& min = graph[graph.outputs[0]];
  ASSERT_TRUE(min.Is(Opcode::kMin));
  EXPECT_TRUE(graph[min.operands[0]].Is<prim::Input>());
  EXPECT_TRUE(graph[min.operands[1]].Is<prim::Splat>());
}

TEST_F(StructureTest, MatmulSharesAnUnbatchedOperand) {
  const prim::Graph graph =
      Decomposed(b_.Matmul(Input({6, 3, 4}), Zeros({1, 4, 5})));
  EXPECT_EQ(graph[graph[graph.outputs[0]].operands[1]].shape(), (Dims{4, 5}));
}

TEST_F(StructureTest, MovingFloat16ComputesNothing) {
  const Operand x = b_.Transpose(Input({1, 2, 3, 4}, kFloat16));
  const prim::Graph graph =
      Decomposed(b_.Resample2d(b_.Tile(x, {2, 1, 1, 3}), {.scales = {2, 2}}));
  EXPECT_TRUE(All<prim::Elementwise>(graph).empty());
  EXPECT_TRUE(All<prim::Gather>(graph).empty());
}

TEST_F(StructureTest, OpenImagesNeedNoPositionsWhereFixedOnesDoNot) {
  const Operand x =
      Input({Dim::Named("n"), 4, Dim::Named("h"), Dim::Named("w")});
  Operand y = b_.Resample2d(x, {.scales = {2, 8}});
  y = b_.AveragePool2d(y,
                       {.window_dimensions = Shape{3, 2}, .strides = {3, 2}});
  y = b_.AveragePool2d(y,
                       {.window_dimensions = Shape{2, 3}, .strides = {2, 2}});
  const prim::Graph graph = Decomposed(b_.AveragePool2d(y));
  EXPECT_TRUE(All<prim::Iota>(graph).empty());
  EXPECT_TRUE(All<prim::Gather>(graph).empty());
  EXPECT_EQ(All<prim::Pool>(graph).size(), 2);
  EXPECT_EQ(All<prim::Reduce>(graph).size(), 1);
}

TEST_F(StructureTest, PartsKnowTheirOperator) {
  const prim::Graph graph = Decomposed(b_.Softmax(b_.Relu(Input({2, 3})), 1));
  EXPECT_EQ(All<prim::Elementwise>(graph).front().origin, 0);
  EXPECT_EQ(All<prim::Reduce>(graph).front().origin, 1);
  EXPECT_EQ(graph[graph.outputs[0]].origin, 1);
}

}  // namespace
}  // namespace weldnn
