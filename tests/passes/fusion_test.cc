// Which operators end up in which kernels.

#include <string>

#include "absl/strings/str_join.h"
#include "api/driver/driver.h"
#include "gmock/gmock.h"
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
