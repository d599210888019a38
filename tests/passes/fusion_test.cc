// Which operators end up in which kernels.

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/driver/driver.h"
#include "gmock/gmock.h"
#include "graph/sizes.h"
#include "tests/differential/network.h"

namespace weldnn::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

class Fusion : public testing::Test, protected Network {
 protected:
  Program Compile(const std::vector<Operand>& outputs, bool fuse = true) {
    return CompileProgram(Finish(outputs), {.fuse = fuse}).value();
  }

  // The operators of each step. The results are checked too.
  std::vector<std::string> Kernels(const std::vector<Operand>& outputs,
                                   bool fuse = true) {
    Check(outputs);
    std::vector<std::string> kernels;
    for (const Step& step : Compile(outputs, fuse).steps)
      kernels.push_back(absl::StrJoin(step.summary.operators, " "));
    return kernels;
  }

  // That open sizes cost no kernel: the steps are those at `sizes`, which
  // should be the hints. The results are checked too.
  void ExpectKernelsOfTheFixedGraph(const std::vector<Operand>& outputs,
                                    const Sizes& sizes) {
    CheckAt(outputs, {sizes});
    const auto steps = [](const Graph& graph) {
      const Program program = CompileProgram(graph, {}).value();
      std::vector<std::string> kernels;
      for (const Step& step : program.steps) {
        kernels.push_back(
            absl::StrCat(step.summary.kind, ": ",
                         absl::StrJoin(step.summary.operators, " ")));
      }
      return kernels;
    };
    const Graph graph = Finish(outputs);
    EXPECT_EQ(steps(graph), steps(AtSizes(graph, sizes).value()));
  }

  // Channel-last, and keeps the image's size.
  Operand Conv(Operand x, int64_t taps, int64_t channels = 24) {
    const int64_t half = taps / 2;
    return Conv2d(x, Weights({channels, ShapeOf(x)[3], taps, taps}),
                  {.padding = {half, half, half, half},
                   .input_layout = InputLayout::kNhwc});
  }

  Operand Image() { return In({1, 18, 18, 24}); }
};

TEST_F(Fusion, NormAndReluAreOneKernel) {
  EXPECT_THAT(Kernels({Relu(Norm(Image(), 3))}),
              ElementsAre("batchNormalization relu"));
}

TEST_F(Fusion, SoTheyAreWithStatisticsThatAreInputs) {
  const Operand x = Image();
  const Operand variance = In({24}, DataType::kFloat32, {1, 2});
  EXPECT_THAT(
      Kernels({Relu(BatchNormalization(x, In({24}), variance, {.axis = 3}))}),
      SizeIs(1));
}

TEST_F(Fusion, ConvTakesItsWholeEpilogue) {
  const Operand x = Image();
  const Operand y =
      Clamp(Add(Norm(Conv(x, 3), 3), x), {.min_value = 0, .max_value = 6});
  EXPECT_THAT(Kernels({y}), ElementsAre("conv2d batchNormalization add clamp"));
  EXPECT_THAT(Kernels({y}, /*fuse=*/false),
              ElementsAre("conv2d", "batchNormalization", "add", "clamp"));
}

TEST_F(Fusion, NormAndReluAheadOfAConvTakeNoTrip) {
  EXPECT_THAT(Kernels({Conv(Relu(Norm(Image(), 3)), 1)}),
              ElementsAre("batchNormalization relu conv2d"));
  EXPECT_THAT(Kernels({Conv(Relu(Norm(Image(), 3)), 3)}),
              ElementsAre("batchNormalization relu conv2d"));
}

TEST_F(Fusion, TransposedConvAndGemmTakeEpilogues) {
  const Operand up =
      ConvTranspose2d(Image(), Weights({24, 8, 3, 3}),
                      {.strides = {2, 2}, .input_layout = InputLayout::kNhwc});
  EXPECT_THAT(Kernels({Relu(Norm(up, 3))}),
              ElementsAre("convTranspose2d batchNormalization relu"));
  const Operand x = In({9, 40});
  EXPECT_THAT(Kernels({Gelu(Gemm(x, Weights({40, 30})))}),
              ElementsAre("gemm gelu"));
}

TEST_F(Fusion, AChannelFirstWindowNeedsNoOtherLayout) {
  const Operand x = In({2, 16, 21, 107});
  const Operand pooled = MaxPool2d(x, {.window_dimensions = {3, 3},
                                       .padding = {1, 1, 1, 1},
                                       .strides = {2, 2}});
  EXPECT_THAT(Kernels({pooled}), ElementsAre("maxPool2d"));
  const Operand y = Conv2d(x, Weights({16, 1, 3, 3}),
                           {.padding = {1, 1, 1, 1}, .groups = 16});
  EXPECT_THAT(Kernels({Add(y, x)}), ElementsAre("conv2d add"));
}

TEST_F(Fusion, AGroupNormBetweenConvsKeepsTheirLayout) {
  const auto conv = [&](Operand x) {
    return Conv2d(x, Weights({24, 24, 3, 3}));
  };
  const Operand x = conv(In({1, 24, 22, 22}));
  const Operand y = conv(Relu(GroupNormalization(x, 4)));
  EXPECT_THAT(Kernels({y}),
              testing::Contains("groupNormalization relu conv2d"));
}

TEST_F(Fusion, AnIntermediateOutputSurvives) {
  const Operand y = Conv(Image(), 1);
  EXPECT_THAT(Kernels({Relu(Norm(y, 3)), y}),
              ElementsAre("conv2d batchNormalization relu"));
}

TEST_F(Fusion, AMapMayHaveSeveralOutputs) {
  const Operand y = Sigmoid(Image());
  EXPECT_THAT(Kernels({y, Neg(y)}), ElementsAre("sigmoid neg"));
  EXPECT_THAT(Kernels({y, Neg(Reverse(y))}), ElementsAre("sigmoid", "neg"));
}

TEST_F(Fusion, AResidualJoinsTheLaterConv) {
  const Operand x = Image();
  const Operand first = Conv(x, 1);
  EXPECT_THAT(Kernels({Relu(Add(first, Conv(x, 3)))}),
              ElementsAre("conv2d", "conv2d add relu"));
}

TEST_F(Fusion, WhatTwoKernelsReadIsComputedOnce) {
  const Operand x = Sigmoid(Image());
  const Operand first = Conv(x, 1);
  EXPECT_THAT(Kernels({first, Conv(x, 3)}),
              ElementsAre("sigmoid", "conv2d", "conv2d"));
}

TEST_F(Fusion, ANodeThatNeedsOtherElementsStaysOut) {
  const Operand y = Conv(Image(), 1);
  EXPECT_THAT(Kernels({Add(y, Reverse(y))}), ElementsAre("conv2d", "add"));
}

TEST_F(Fusion, ReductionsTakeWorkOnBothSides) {
  const Operand x = In({70, 90});
  EXPECT_THAT(Kernels({Sqrt(ReduceSum(Mul(x, x), {.axes = {1}}))}),
              ElementsAre("mul reduceSum sqrt"));
  EXPECT_THAT(Kernels({Log(Softmax(Relu(x), 0))}),
              ElementsAre("relu softmax log"));
  EXPECT_THAT(Kernels({Relu(LayerNormalization(Neg(x)))}),
              ElementsAre("neg layerNormalization relu"));
}

TEST_F(Fusion, ADenseBlockCopiesNothing) {
  std::vector<Operand> features = {Conv(Image(), 1)};
  for (int layer = 0; layer < 3; ++layer)
    features.push_back(Conv(Concat(features, 3), 1, 8));
  EXPECT_THAT(Kernels({Concat(features, 3)}),
              ElementsAre("conv2d", "conv2d", "conv2d", "conv2d"));
}

TEST_F(Fusion, AnOpenPictureLosesNothing) {
  const Operand x =
      In({Dim::Named("n", {.hint = 1}), Dim::Named("h", {.hint = 28}),
          Dim::Named("w", {.hint = 28}), 24});
  const Operand y = Relu(Add(Norm(Conv(x, 3), 3), x));
  const auto excite = [&](Operand z) {
    const Operand mean =
        ReduceMean(z, {.axes = {1, 2}, .keep_dimensions = true});
    return Mul(z, Sigmoid(Conv(mean, 1)));
  };
  const Operand small = MaxPool2d(excite(y), {.window_dimensions = {3, 3},
                                              .padding = {1, 1, 1, 1},
                                              .strides = {2, 2},
                                              .layout = InputLayout::kNhwc});
  // Its extents have other formulas than those that it meets.
  const Operand large =
      Resample2d(excite(small), {.scales = {2, 2}, .axes = {1, 2}});
  const Operand sum = Relu(Add(large, Conv(y, 1)));
  ExpectKernelsOfTheFixedGraph({Conv(Concat({sum, Conv(y, 3, 8)}, 3), 1)},
                               {{"n", 1}, {"h", 28}, {"w", 28}});
}

TEST_F(Fusion, AnOpenSequenceLosesNothing) {
  const Dim batch = Dim::Named("batch", {.hint = 1});
  const Dim tokens = Dim::Named("tokens", {.hint = 40});
  const auto dense = [&](Operand x) {
    return Add(Matmul(x, Weights({32, 32}, DataType::kFloat32, {-0.2, 0.2})),
               Weights({32}));
  };
  const Operand x = Add(In({batch, tokens, 32}),
                        Slice(Weights({99, 32}), {0, 0}, {tokens, 32}));
  const auto heads = [&](const std::vector<int64_t>& order) {
    return Transpose(Reshape(dense(x), {batch, tokens, 2, 16}),
                     {.permutation = order});
  };
  const Operand queries = heads({0, 2, 1, 3});
  const Operand scores = Matmul(queries, heads({0, 2, 3, 1}));
  const Operand weights =
      Softmax(Add(scores, Neg(In({batch, 1, 1, tokens}))), 3);
  Operand y = Transpose(Matmul(weights, heads({0, 2, 1, 3})),
                        {.permutation = {0, 2, 1, 3}});
  y = LayerNormalization(Add(dense(Reshape(y, {batch, tokens, 32})), x),
                         {.axes = {2}});
  ExpectKernelsOfTheFixedGraph({Gelu(dense(y))},
                               {{"batch", 1}, {"tokens", 40}});
}

TEST_F(Fusion, AConcatAlongAnOpenAxisCopiesNothing) {
  const Operand x = In({2, Dim::Named("past", {.hint = 9}), 16});
  const Operand y = In({2, Dim::Named("new", {.hint = 1}), 16});
  const Operand both = Concat({Exp(x), Matmul(y, Weights({16, 16}))}, 1);
  ExpectKernelsOfTheFixedGraph({Softmax(both, 1)}, {{"past", 9}, {"new", 1}});
}

TEST_F(Fusion, AVeryLongChainIsCutIntoKernels) {
  Operand x = In({40});
  for (int i = 0; i < 3000; ++i) x = i % 2 == 0 ? Neg(x) : Reverse(x);
  EXPECT_THAT(Kernels({x}),
              SizeIs(testing::AllOf(testing::Gt(1), testing::Lt(50))));
}

TEST_F(Fusion, LayersOfOneShapeShareCodeAndMemory) {
  Operand x = Image();
  for (int layer = 0; layer < 6; ++layer) x = Relu(Conv(x, 1));
  const Program program = Compile({x});
  EXPECT_EQ(program.steps[1].entry, program.steps[4].entry);
  EXPECT_EQ(program.arena_bytes, 2 * TypeOf(x).byte_size());
}

TEST_F(Fusion, AnLstmIsNoLargerForMoreSteps) {
  const auto lstm = [&](int64_t steps) {
    const Operand x = In({steps, 1, 8});
    return Compile(
        Lstm(x, Weights({1, 64, 8}), Weights({1, 64, 16}), steps, 16));
  };
  const Program few = lstm(24);
  const Program many = lstm(24000);
  EXPECT_EQ(many.steps.size(), few.steps.size());
  EXPECT_LT(many.code.size(), 2 * few.code.size());
}

}  // namespace
}  // namespace weldnn::test
