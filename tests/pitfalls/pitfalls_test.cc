// Graphs that invite a rewrite which is plausible and wrong. Random graphs
// seldom hit on them.

#include <limits>
#include <vector>

#include "base/element.h"
#include "gtest/gtest.h"
#include "tests/differential/network.h"
#include "weldnn/context.h"

namespace weldnn::test {
namespace {

constexpr DataType kF32 = DataType::kFloat32;
constexpr DataType kF16 = DataType::kFloat16;

// Its scales are negative, zero and positive, and epsilon outweighs the
// variance.
Operand AwkwardNorm(Network& net, Operand x) {
  const Operand mean = net.Weights({4});
  const Operand variance = net.Weights({4}, kF32, {0, 0.1});
  return net.BatchNormalization(
      x, mean, variance,
      {.scale = net.Constant({kF32, {4}}, {-1.5, 0.0, 2.0, -0.5}),
       .bias = net.Weights({4}),
       .epsilon = 0.5});
}

Operand PaddedConv(Network& net, Operand x) {
  const Operand filter = net.Weights({4, 4, 3, 3});
  return net.Conv2d(x, filter,
                    {.padding = {1, 1, 1, 1}, .bias = net.Weights({4})});
}

TEST(Pitfalls, BatchNormFoldsIntoBiasesAndGroupedTransposedConvs) {
  Network net;
  const Operand x = net.In({1, 4, 6, 7});
  const Operand filter = net.Weights({4, 2, 3, 3});
  const Operand spread = net.ConvTranspose2d(
      x, filter, {.strides = {2, 2}, .groups = 2, .bias = net.Weights({4})});
  net.Check({AwkwardNorm(net, PaddedConv(net, x)), AwkwardNorm(net, spread)});
}

TEST(Pitfalls, InterpolationGivesNoWeightOfZeroToAnInfinity) {
  Network net;
  Tensor image = Tensor::Zeros({kF32, {1, 1, 3, 3}}).value();
  image.Set(0, std::numeric_limits<double>::infinity());
  net.Check({net.Resample2d(
      net.In(image), {.mode = InterpolationMode::kLinear, .scales = {3, 3}})});
}

// Written out, the index of its source would not fit in 64 bits.
TEST(Pitfalls, ALongChainOfTransposesAndReshapesKeepsItsIndices) {
  Network net;
  Operand x = net.In({3375, 32});
  for (int turn = 0; turn < 10; ++turn) {
    x = net.Reshape(net.Transpose(x), {125, 864});
    x = net.Reshape(net.Transpose(x), {27, 4000});
  }
  net.Check({x});
}

// Back ends have paths of their own for vectors of three.
TEST(Pitfalls, EveryCastHandlesATailOfThreeOnAArch64) {
  Network net(/*seed=*/3);  // It picks the variant.
  std::vector<Operand> outputs;
  for (const DataType from : kAllDataTypes) {
    for (const DataType to : kAllDataTypes) {
      if (BitWidth(from) > 4 && BitWidth(to) > 4 && from != to)
        outputs.push_back(net.Cast(net.In({19}, from, {-300, 300}), to));
    }
  }
  net.Check(outputs);
}

TEST(Pitfalls, BatchNormCrossesNoReluMaxPoolOrPadding) {
  Network net;
  const Operand x = net.In({1, 4, 6, 7});
  net.Check({AwkwardNorm(net, net.Relu(PaddedConv(net, x))),
             AwkwardNorm(net, net.MaxPool2d(PaddedConv(net, x),
                                            {.window_dimensions = {2, 2}})),
             PaddedConv(net, AwkwardNorm(net, x))});
}

TEST(Pitfalls, ABiasIsKnownByItsAxisAndOperandsKeepTheirOrder) {
  for (const Shape& shape :
       {Shape{4}, Shape{4, 1}, Shape{4, 1, 1}, Shape{4, 1, 1, 1}}) {
    Network net;
    const Operand x = net.In({1, 4, 4, 4}, kF32, {1, 2});
    const auto conv = [&] {
      return net.Conv2d(x, net.Weights({4, 4, 1, 1}, kF32, {1, 2}));
    };
    const Operand c = net.Weights(shape, kF32, {1, 9});
    net.Check({net.Add(c, conv()), net.Mul(conv(), c), net.Sub(c, conv()),
               net.Sub(conv(), c), net.Div(c, conv()), net.Div(conv(), c)});
  }
}

TEST(Pitfalls, ZeroPaddingCountsInPools) {
  Network net;
  const Operand x =
      net.Pad(net.In({1, 3, 5, 6}, kF32, {-3, -1}), {0, 0, 1, 1}, {0, 0, 1, 1});
  const Pool2dOptions window = {.window_dimensions = {3, 3},
                                .padding = {1, 0, 0, 1}};
  net.Check({net.AveragePool2d(x, window)});
  net.Check({net.MaxPool2d(x, window)});
}

TEST(Pitfalls, MergedClampsKeepBothBounds) {
  Network net;
  const Operand x = net.In({100});
  const std::vector<ClampOptions> clamps = {
      {.min_value = -1}, {.max_value = 0.5}, {-0.5, 1.5}, {1, 1.25}};
  std::vector<Operand> outputs;
  for (const ClampOptions& first : clamps) {
    for (const ClampOptions& second : clamps) {
      outputs.push_back(net.Clamp(net.Clamp(x, first), second));
    }
  }
  net.Check(outputs);
}

TEST(Pitfalls, ALossyPairOfCastsDoesNotCancel) {
  Network net;
  // The difference is all that is lost, which no tolerance can hide.
  const auto loss = [&](DataType wide, DataType narrow) {
    const Operand x = net.In({100}, wide, {-1000, 1000});
    return net.Sub(net.Cast(net.Cast(x, narrow), wide), x);
  };
  net.Check({loss(kF32, kF16), loss(kF32, DataType::kInt32),
             loss(DataType::kInt32, DataType::kInt8),
             loss(DataType::kInt64, DataType::kUint32)});
}

TEST(Pitfalls, AResidualMayHaveAnotherLayoutOrStride) {
  Network net;
  const Operand x = net.In({1, 4, 4, 4});
  const Operand strided = net.Slice(net.In({1, 4, 8, 8}), {0, 0, 1, 0},
                                    {1, 4, 7, 8}, {.strides = {1, 1, 2, 2}});
  const Operand turned =
      net.Transpose(PaddedConv(net, x), {.permutation = {0, 3, 1, 2}});
  net.Check({net.Add(PaddedConv(net, x), turned),
             net.Add(PaddedConv(net, x), strided)});
}

TEST(Pitfalls, FillerLanesStayOutOfResults) {
  for (const int64_t size : {3, 19}) {
    Network net;
    const auto exp = [&](const Shape& shape) { return net.Exp(net.In(shape)); };
    const Operand negative = net.In({5, size}, kF32, {-3, -1});
    net.Check({net.ReduceSum(exp({5, size}), {.axes = {1}}),
               net.ReduceMax(negative, {.axes = {1}}),
               net.Matmul(exp({5, size}), exp({size, 7})),
               PaddedConv(net, exp({1, 4, 5, size}))});
  }
}

TEST(Pitfalls, WideThreeByThreeConvsTakeDilationAndUnequalStrides) {
  Network net;
  const Operand x = net.In({1, 64, 17, 22});
  const Operand filter = net.Weights({64, 64, 3, 3});
  net.Check({net.Conv2d(x, filter, {.padding = {0, 3, 2, 1}}),
             net.Conv2d(x, filter, {.dilations = {1, 2}}),
             net.Conv2d(x, filter, {.strides = {1, 2}})});
}

TEST(Pitfalls, AViewKeepsItsBufferAlive) {
  Network net;
  const auto product = [&](Operand x) {
    return net.Matmul(x, net.Weights({24, 24}, kF32, {-0.3, 0.3}));
  };
  const Operand first = product(net.In({24, 24}));
  const Operand view = net.Transpose(first);
  net.Check({net.Add(product(product(product(net.Relu(first)))), view)});
}

TEST(Pitfalls, EveryOutputIsWritten) {
  Network net;
  const Operand x = net.In({9});
  const Operand y = net.Exp(x);
  const Operand c = net.Weights({9});
  net.Check({x, x, y, y, net.Exp(x), net.Reshape(y, {3, 3}), c, c});

  Network without_inputs;
  without_inputs.Check({without_inputs.Exp(without_inputs.Weights({3000}))});
}

TEST(Pitfalls, VarianceSurvivesALargeMean) {
  Network net;
  // E[x²] - E[x]² would be off by 1e-2, and the mean's rounding is 1e-5.
  const Operand x = net.In({2, 4, 4, 8}, kF32, {254, 258});
  net.Check({net.LayerNormalization(x, {.axes = {3}}),
             net.InstanceNormalization(x), net.GroupNormalization(x, 2),
             net.BatchNormalizationTraining(x)[0]});
}

TEST(Pitfalls, Float16AccumulatesInFloat32) {
  Network net;
  // A float16 sum of these stalls at 2048.
  const Operand x = net.In({2, 6000}, kF16, {0.9, 1});
  net.Check({net.ReduceSum(x, {.axes = {1}}),
             net.Matmul(x, net.Weights({6000, 3}, kF16, {0.9, 1}))});
}

// Times are too noisy to assert, but a weight that counts as zero costs
// nothing.
TEST(Pitfalls, SubnormalWeightsAreFlushedForTheRunAlone) {
  constexpr float kSubnormal = std::numeric_limits<float>::min() / 4;
  const TensorType type{kF32, {8, 8}};
  GraphBuilder b;
  const Operand weights = b.Constant(type, std::vector<float>(64, kSubnormal));
  const Graph graph =
      b.Build({{"y", b.Matmul(b.Input("x", type), weights)}}).value();
  Tensor x = Tensor::Zeros(type).value();
  x.Set(0, 1e30);
  const CompiledGraph compiled =
      Context::Create().value().Compile(graph).value();
  EXPECT_EQ(compiled.Run({{"x", x}}).value().at("y").Get(0).As<float>(), 0);
  const volatile float small = kSubnormal;
  EXPECT_GT(small * 1e30f, 1e-9f);
}

TEST(Pitfalls, NaNPassesThroughAnEpilogue) {
  Network net;
  Tensor values = Tensor::Zeros({kF32, {5, 19}}).value();
  values.Set(20, std::numeric_limits<double>::quiet_NaN());
  const Operand x = net.In(values);
  const auto product = [&] { return net.Matmul(x, net.Weights({19, 19})); };
  const Operand other = net.In({19});
  net.Check({net.Relu(product()), net.Clamp(product(), {0, 6}),
             net.Max(other, product()), net.Min(product(), other)});
}

}  // namespace
}  // namespace weldnn::test
