// Products and windows whose shapes the passes give another form.

#include <limits>

#include "api/driver/driver.h"
#include "codegen/backend/targets.h"
#include "gmock/gmock.h"
#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

using testing::HasSubstr;

Dim Open(const char* name, int64_t least, int64_t hint) {
  return Dim::Named(name, {.min = least, .hint = hint});
}

// With `across` taps and the padding that keeps the size.
Operand Conv(Network& net, Operand x, int64_t outputs, int64_t down,
             int64_t across, int64_t stride = 1, int64_t dilation = 1,
             int64_t groups = 1) {
  const int64_t inputs = net.DimsOf(x)[1].number() / groups;
  const int64_t y = down / 2 * dilation;
  const int64_t left = across / 2 * dilation;
  return net.Conv2d(x, net.Weights({outputs, inputs, down, across}),
                    {.padding = {y, y, left, left},
                     .strides = {stride, stride},
                     .dilations = {dilation, dilation},
                     .groups = groups,
                     .bias = net.Weights({outputs})});
}

std::string KernelsOf(Network& net, Operand y) {
  return CompileToText(net.Finish({y}),
                       {.target = codegen::FindTarget("x86-64-v3").value()},
                       Stage::kGraph)
      .value();
}

TEST(Differential, ConvsWithFewOutputs) {
  CheckSeeds(24, [](Network& net) {
    const Operand x = net.In({net.Draw(1, 2), net.Pick<int64_t>({1, 3, 40}),
                              net.Pick<int64_t>({1, 9}), net.Draw(9, 80)});
    const int64_t outputs = net.Pick<int64_t>({1, 2, 3, 12});
    const int64_t down = net.ShapeOf(x)[2] > 1 ? net.Pick<int64_t>({1, 3}) : 1;
    if (!net.OneIn(3))
      return Conv(net, x, outputs, down, net.Pick<int64_t>({1, 3, 4, 33}),
                  net.Draw(1, 2), net.OneIn(4) ? 2 : 1);
    const int64_t stride = net.Pick<int64_t>({2, 3, 8});
    return net.ConvTranspose2d(
        x,
        net.Weights({net.ShapeOf(x)[1], outputs, down,
                     stride + net.Draw(0, stride + 1)}),
        {.padding = {0, down / 2, net.Draw(0, stride), net.Draw(0, 3)},
         .strides = {down > 1 ? 2 : 1, stride},
         .output_padding = {0, net.Draw(0, 1)}});
  });
}

TEST(Differential, SmallGroupsAndWideWindows) {
  CheckSeeds(24, [](Network& net) {
    const auto outputs = net.Pick<int64_t>({1, 1, 2, 4, 8});
    const int64_t inputs = net.OneIn(2) ? outputs : 1;
    const auto groups = net.Pick<int64_t>({2, 5, 18});
    Operand x = net.In({1, groups * inputs, net.Pick<int64_t>({1, 6}),
                        net.Pick<int64_t>({7, 45, 300})});
    if (net.OneIn(2)) x = Conv(net, x, groups * inputs, 1, 1);
    const auto across = net.Pick<int64_t>({3, 5, 17, 31});
    if (!net.OneIn(4))
      return Conv(net, x, groups * outputs, 3, across, net.Draw(1, 2), 1,
                  groups);
    const int64_t stride = net.Pick<int64_t>({1, 1, 4});
    return net.MaxPool2d(x, {.window_dimensions = {5, across},
                             .padding = {2, 2, across / 2, across / 2},
                             .strides = {1, stride}});
  });
}

TEST(Differential, MaxPoolsWithWindowsInThePadding) {
  CheckSeeds(12, [](Network& net) {
    const Operand x = net.In({1, net.Pick<int64_t>({1, 3, 20}), net.Draw(1, 9),
                              net.Pick<int64_t>({2, 5, 40})});
    return net.MaxPool2d(
        x, {.window_dimensions = {2, 2},
            .padding = {net.Draw(1, 3), 1, net.Draw(1, 3), net.Draw(1, 3)},
            .strides = {net.Draw(1, 3), net.Draw(1, 3)},
            .dilations = {1, net.Draw(1, 3)},
            .output_shape_rounding = RoundingType::kCeil});
  });
}

TEST(OddShapes, OfConvsAtOpenSizes) {
  Network net;
  const auto image = [&](int64_t channels) {
    return net.In(
        {Open("n", 1, 1), channels, Open("h", 1, 9), Open("w", 1, 300)});
  };
  const Operand signal = net.In({Open("n", 1, 1), 20, 1, Open("w", 1, 300)});
  net.CheckAt(
      {Conv(net, image(1), 1, 1, 21), Conv(net, image(32), 3, 3, 3),
       Conv(net, image(32), 2, 1, 1), Conv(net, signal, 20, 1, 31, 1, 1, 20),
       Conv(net, signal, 24, 1, 3, 2), Conv(net, image(12), 12, 3, 3, 1, 1, 3),
       Conv(net, image(16), 24, 3, 3, 1, 6),
       net.ConvTranspose2d(signal, net.Weights({20, 1, 1, 8}),
                           {.padding = {0, 0, 2, 2}, .strides = {1, 4}})},
      {{{"n", 1}, {"h", 1}, {"w", 1}},
       {{"n", 2}, {"h", 7}, {"w", 13}},
       {{"n", 1}, {"h", 3}, {"w", 333}}});
}

TEST(OddShapes, ByWinogradInGroupsAndAlongOneAxis) {
  const auto all = [](Network& net, const Dim& h, const Dim& w) {
    return std::vector{Conv(net, net.In({1, 96, h, w}), 96, 3, 3, 1, 1, 3),
                       Conv(net, net.In({1, 72, h, w}), 120, 3, 3, 1, 1, 3),
                       Conv(net, net.In({2, 67, h, w}), 80, 3, 1),
                       Conv(net, net.In({1, 64, h, w}), 64, 1, 3),
                       Conv(net, net.In({16, 64, 1, w}), 64, 1, 3)};
  };
  Network fixed;
  const std::vector<Operand> outputs = all(fixed, 15, 19);
  for (const Operand y : outputs)
    EXPECT_THAT(KernelsOf(fixed, y), HasSubstr(" winograd "));
  fixed.Check(outputs);
  Network open;
  open.CheckAt(all(open, Open("h", 1, 16), Open("w", 1, 16)),
               {{{"h", 1}, {"w", 1}}, {{"h", 9}, {"w", 6}}});
}

TEST(OddShapes, WithTapsThatFallInThePadding) {
  Network net;
  net.Check({Conv(net, net.In({2, 16, 11, 13}), 24, 3, 3, 1, 7),
             Conv(net, net.In({1, 32, 4, 3}), 32, 5, 5, 2, 6, 2),
             Conv(net, net.In({1, 16, 1, 9}), 16, 1, 7, 1, 3)});
}

TEST(OddShapes, OfProductsAndReductions) {
  const auto all = [](Network& net, const Dim& few, const Dim& many) {
    const Operand tall = net.In({many, 27});
    return std::vector{
        net.Gemm(net.In({few, 40}), net.In({many, 40}), {.b_transpose = true}),
        net.Gemm(net.In({many, 40}), net.In({few, 40}), {.b_transpose = true}),
        net.Gemm(tall, tall, {.a_transpose = true}),
        net.Gemm(net.In({40, many}), net.Weights({40, 3}),
                 {.a_transpose = true}),
        net.Matmul(net.In({2, many, 70}), net.Weights({70, 2})),
        net.Matmul(net.In({2, few, many}), net.In({2, many, 19})),
        net.ReduceSum(net.In({many, 520}), {.axes = std::vector<int64_t>{0}}),
        net.Transpose(net.In({few, many, 24}),
                      {.permutation = std::vector<int64_t>{0, 2, 1}})};
  };
  Network fixed;
  fixed.Check(all(fixed, 5, 701));
  Network open;
  open.CheckAt(all(open, Open("few", 1, 5), Open("many", 1, 700)),
               {{{"few", 1}, {"many", 1}},
                {{"few", 9}, {"many", 128}},
                {{"few", 27}, {"many", 261}}});
}

TEST(OddShapes, TheFirstOfAFewWinsAndSoDoesNaN) {
  constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
  Tensor x = Tensor::Zeros({DataType::kFloat32, {4, 3}}).value();
  int64_t i = 0;
  for (const double value :
       {1., 1., 0., 0., kNaN, kNaN, kNaN, 5., -5., 2., 3., 3.})
    x.Set(i++, value);
  Network net;
  net.Check({net.ArgMax(net.In(x), 1), net.ArgMin(net.In(x), 1),
             net.ArgMax(net.In(x), 0)});
}

TEST(OddShapes, GetKernelsThatFillTheirLanes) {
  Network net;
  EXPECT_THAT(KernelsOf(net, Conv(net, net.In({1, 1, 1, 4000}), 1, 1, 65)),
              HasSubstr("panel=16"));
  EXPECT_THAT(
      KernelsOf(net, Conv(net, net.In({1, 32, 9, 9}), 32, 3, 3, 1, 1, 8)),
      HasSubstr(" window "));
  EXPECT_THAT(
      KernelsOf(net, net.Matmul(net.In({90, 64}), net.Weights({64, 1}))),
      HasSubstr(" reduce "));
  const Operand tall = net.In({5000, 64});
  EXPECT_THAT(KernelsOf(net, net.Gemm(tall, tall, {.a_transpose = true})),
              HasSubstr("part_depth=128"));
}

// A depthwise conv along the depth of a channel-first volume.
Operand DownAVolume(Network& net, const Dim& h, const Dim& w) {
  const Operand x =
      net.Transpose(net.In({2, 16, 3, h, w}), {.permutation = {0, 2, 3, 4, 1}});
  const Operand y =
      net.Conv2d(net.Reshape(x, {2, 3, h * w, 16}), net.Weights({16, 1, 3, 1}),
                 {.padding = {1, 1, 0, 0},
                  .groups = 16,
                  .input_layout = InputLayout::kNhwc});
  return net.Transpose(net.Reshape(y, {2, 3, h, w, 16}),
                       {.permutation = {0, 4, 1, 2, 3}});
}

TEST(OddShapes, FromPlanesToPlanesInOneKernel) {
  const auto all = [](Network& net, const Dim& h, const Dim& w) {
    return std::vector{DownAVolume(net, h, w),
                       Conv(net, net.In({1, 24, h, w}), 24, 3, 3, 1, 1, 6),
                       Conv(net, net.In({1, 24, h, w}), 12, 1, 1, 2, 1, 6)};
  };
  Network fixed;
  const std::vector<Operand> outputs = all(fixed, 7, 45);
  for (const Operand y : outputs)
    EXPECT_THAT(KernelsOf(fixed, y), testing::Not(HasSubstr(" map ")));
  fixed.Check(outputs);
  Network open;
  open.CheckAt(
      all(open, Open("h", 1, 7), Open("w", 1, 45)),
      {{{"h", 1}, {"w", 1}}, {{"h", 3}, {"w", 5}}, {{"h", 4}, {"w", 37}}});
}

TEST(OddShapes, OfTransposesThatSkipElements) {
  const auto all = [](Network& net, const Dim& w) {
    const Operand x = net.In({19, 2, w});
    return std::vector{net.Transpose(net.Slice(x, {0, 0, 0}, {19, 2, w},
                                               {.strides = {1, 1, 2}})),
                       net.Transpose(net.Slice(x, {0, 1, 1}, {19, 1, w - 1},
                                               {.strides = {1, 1, 2}}))};
  };
  Network fixed;
  fixed.Check(all(fixed, 70));
  Network open;
  open.CheckAt(all(open, Open("w", 2, 70)),
               {{{"w", 2}}, {{"w", 15}}, {{"w", 16}}, {{"w", 67}}});
}

TEST(OddShapes, OfFewerOpenRowsThanATile) {
  Network net;
  const Operand x = net.In({Open("n", 1, 3), 800});
  net.CheckAt({net.Matmul(x, net.Weights({800, 70})),
               net.Matmul(net.Relu(x), net.In({800, Open("w", 1, 40)}))},
              {{{"n", 1}, {"w", 3}},
               {{"n", 2}, {"w", 40}},
               {{"n", 3}, {"w", 21}},
               {{"n", 4}, {"w", 9}}});
}

// Its loops over squares hold no division, by an open size or any other.
TEST(OddShapes, AnOpenTransposeDividesOnlyToFindItsTask) {
  Network net;
  const Operand y = net.Transpose(net.In({Open("w", 1, 700), 64}));
  const std::string code =
      CompileToText(net.Finish({y}), {.threads = 1}, Stage::kMlir).value();
  EXPECT_THAT(code, HasSubstr("vector.shuffle"));
  EXPECT_THAT(code, testing::Not(HasSubstr("arith.fptosi")));
}

}  // namespace
}  // namespace weldnn::test
