// Convs and matmuls of integers, whose sums must be exact, and the quantized
// layers that become such.

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "api/driver/driver.h"
#include "base/element.h"
#include "codegen/backend/targets.h"
#include "gmock/gmock.h"
#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

using enum DataType;
using testing::HasSubstr;

Range All(DataType type) {
  return {Lowest(type).As<double>(), Highest(type).As<double>()};
}

// Less a zero point that is absent, a constant, or an input.
Operand Centered(Network& net, Operand x) {
  const DataType type = net.TypeOf(x).data_type;
  const Operand wide = net.Cast(x, kInt16);
  if (net.OneIn(4)) return wide;
  const Operand zero = net.OneIn(2) ? net.In({}, type, All(type))
                                    : net.Weights({}, type, All(type));
  return net.Sub(wide, net.Cast(zero, kInt16));
}

Operand AnyInput(Network& net, const Dims& shape) {
  const DataType type = net.OneIn(3) ? kInt8 : kUint8;
  return Centered(net, net.In(shape, type, All(type)));
}

// Mostly those that are multiplied as bytes.
Operand AnyWeights(Network& net, const Shape& shape) {
  if (net.OneIn(8)) return net.In(shape, kInt16, All(kInt16));
  if (net.OneIn(4))
    return Centered(net, net.Weights(shape, kUint8, All(kUint8)));
  if (net.OneIn(4))
    return net.Sub(net.Cast(net.Weights(shape, kUint8, All(kUint8)), kInt16),
                   net.Constant(kInt16, 128));
  return net.Cast(net.Weights(shape, kInt8, All(kInt8)), kInt16);
}

std::vector<StepSummary> Steps(const Network& net, Operand y,
                               std::string_view target) {
  std::vector<StepSummary> steps;
  const Program program =
      CompileProgram(net.Finish({y}),
                     {.target = codegen::FindTarget(target).value()})
          .value();
  for (const Step& step : program.steps) steps.push_back(step.summary);
  return steps;
}

TEST(IntegerProducts, Matmul) {
  for (int seed = 0; seed < 12; ++seed) {
    Network net(1000 * Round() + seed);
    const auto depth = net.Pick<int64_t>({1, 3, 16, 37, 130, 2304});
    Shape weights = {depth, net.Pick<int64_t>({1, 7, 48, 101})};
    if (net.OneIn(4)) weights.insert(weights.begin(), 2);
    const Operand x = AnyInput(net, {2, net.Draw(1, 40), depth});
    net.CheckAt({net.Matmul(x, AnyWeights(net, weights))}, {{}});
  }
}

TEST(IntegerProducts, ConvPadsWithTheZeroPoint) {
  for (int seed = 0; seed < 16; ++seed) {
    Network net(1000 * Round() + seed);
    const auto groups = net.Pick<int64_t>({1, 1, 3, 9});
    const auto inputs = net.Pick<int64_t>({1, 3, 6, 20});
    const int64_t outputs = net.OneIn(3) ? 1 : net.Draw(2, 40);
    const bool planes = net.OneIn(2);
    const Operand x = AnyInput(net, planes ? Dims{2, groups * inputs, 9, 11}
                                           : Dims{2, 9, 11, groups * inputs});
    const Operand filter = AnyWeights(
        net, {groups * outputs, inputs, net.Draw(1, 3), net.Draw(1, 3)});
    const Conv2dOptions options = {
        .padding = {net.Draw(0, 2), net.Draw(0, 1), net.Draw(0, 1), 0},
        .strides = {net.Draw(1, 2), net.Draw(1, 2)},
        .dilations = {net.Draw(1, 2), 1},
        .groups = groups,
        .input_layout = planes ? InputLayout::kNchw : InputLayout::kNhwc};
    net.CheckAt({net.Conv2d(x, filter, options)}, {{}});
  }
}

TEST(IntegerProducts, WeightsWithAZeroPointForEachOutputStayBytes) {
  for (const DataType type : {kUint8, kInt8}) {
    Network net;
    const auto weights = [&](const Shape& shape, const Shape& each) {
      return net.Sub(net.Cast(net.Weights(shape, type, All(type)), kInt16),
                     net.Cast(net.Weights(each, type, All(type)), kInt16));
    };
    const Operand matmul =
        net.Matmul(AnyInput(net, {9, 70}), weights({70, 65}, {65}));
    const Operand conv = net.Conv2d(
        AnyInput(net, {2, 6, 9, 40}), weights({80, 6, 3, 3}, {80, 1, 1, 1}),
        {.padding = {1, 2, 1, 0}, .strides = {2, 1}});
    net.CheckAt({matmul, conv}, {{}});
    for (const Operand y : {matmul, conv})
      EXPECT_EQ(std::ranges::count(Steps(net, y, "x86-64-v3+vnni"),
                                   "tiled-int8", &StepSummary::kind),
                1);
  }
}

TEST(IntegerProducts, WinogradIsExact) {
  for (const Range range : {All(kUint8), Range{255, 255}}) {
    Network net;
    const Operand x =
        net.Sub(net.Cast(net.In({1, 13, 14, 70}, kUint8, range), kInt16),
                net.Cast(net.In({}, kUint8, {0, 9}), kInt16));
    const Operand y = net.Conv2d(
        x, net.Cast(net.Weights({48, 70, 3, 3}, kUint8, range), kInt16),
        {.padding = {1, 1, 1, 0}, .input_layout = InputLayout::kNhwc});
    net.CheckAt({y}, {{}});
    EXPECT_EQ(Steps(net, y, "x86-64-v3").back().kind, "winograd-int16");
  }
}

TEST(IntegerProducts, WithOpenSizes) {
  Network net;
  const Dim h = Dim::Named("h", {.hint = 20});
  const Dim w = Dim::Named("w", {.hint = 33});
  const Operand bytes =
      net.Cast(net.Weights({19, 6, 3, 3}, kInt8, All(kInt8)), kInt16);
  net.CheckAt(
      {net.Matmul(AnyInput(net, {h, 42}), AnyWeights(net, {42, 50})),
       net.Matmul(AnyInput(net, {5, h}), AnyInput(net, {h, w})),
       net.Conv2d(AnyInput(net, {1, 6, h, w}), bytes,
                  {.padding = {1, 1, 1, 1}})},
      {{{"h", 1}, {"w", 1}}, {{"h", 20}, {"w", 33}}, {{"h", 7}, {"w", 70}}});
}

TEST(IntegerProducts, DoNotSaturateAtTheExtremes) {
  Network net;
  const Operand x = net.Cast(net.In({5, 4096}, kUint8, {255, 255}), kInt16);
  std::vector<Operand> outputs;
  for (const double weight : {-128, 127}) {
    outputs.push_back(net.Matmul(
        x, net.Cast(net.Weights({4096, 17}, kInt8, {weight, weight}), kInt16)));
  }
  net.CheckAt(outputs, {{}});
}

TEST(IntegerProducts, WeightsOfSevenBitsStayBytesWithoutVnni) {
  const Dim rows = Dim::Named("rows", {.hint = 20});
  for (const auto& [range, kind] :
       {std::pair(Range{-64, 64}, "tiled-int8"),
        std::pair(Range{64, 64}, "tiled-int8"),
        std::pair(Range{-64, -64}, "tiled-int8"),
        std::pair(Range{65, 65}, "tiled-int16"),
        std::pair(Range{-65, -65}, "tiled-int16")}) {
    Network net;
    const Operand w = net.Cast(net.Weights({390, 101}, kInt8, range), kInt16);
    const Operand y = net.Matmul(
        net.Cast(net.In({rows, 390}, kUint8, {255, 255}), kInt16), w);
    net.CheckAt({y, net.Matmul(AnyInput(net, {rows, 390}), w)},
                {{{"rows", 1}}, {{"rows", 23}}});
    EXPECT_EQ(std::ranges::count(Steps(net, y, "x86-64-v3"), kind,
                                 &StepSummary::kind),
              1)
        << range.low;
  }
}

class QuantizedLayers : public testing::Test, protected Network {
 protected:
  // Powers of two, so that float32 is exact too, and rounds alike.
  Operand Scale(int rank, double value) {
    return Weights(Shape(rank, 1), kFloat32, {value, value});
  }
  Operand Zero(int rank) { return Weights(Shape(rank, 1), kUint8, {90, 160}); }

  Operand Rounded(Operand x, double step) {
    const int rank = TypeOf(x).rank();
    const Operand scale = Scale(rank, step);
    const Operand zero = Zero(rank);
    return DequantizeLinear(QuantizeLinear(x, scale, zero), scale, zero);
  }

  Operand Quantized(const Shape& shape, int axis) {
    Shape each(shape.size(), 1);
    each[axis] = shape[axis];
    std::vector<float> scales(shape[axis]);
    for (size_t i = 0; i < scales.size(); ++i)
      scales[i] = i % 2 == 0 ? 0x1p-8 : 0x1p-9;
    return DequantizeLinear(Weights(shape, kInt8, All(kInt8)),
                            Constant({kFloat32, each}, scales),
                            Weights(each, kInt8, {0, 0}));
  }

  std::vector<StepSummary> Steps(Operand y,
                                 std::string_view target = "x86-64-v3") {
    return test::Steps(*this, y, target);
  }
};

TEST_F(QuantizedLayers, MultiplyIntegersAndPassBytes) {
  const Operand x = Rounded(In({1, 16, 20, 20}), 0x1p-6);
  // Unfused, a filter of 3 by 3 would take Winograd's algorithm, which rounds.
  const Operand a = Rounded(
      Conv2d(x, Quantized({16, 16, 3, 1}, 0), {.padding = {1, 1, 0, 0}}),
      0x1p-4);
  const Operand b = Rounded(Conv2d(a, Quantized({16, 1, 3, 3}, 0),
                                   {.padding = {1, 1, 1, 1}, .groups = 16}),
                            0x1p-4);
  const Operand c = Rounded(Conv2d(b, Quantized({16, 16, 1, 1}, 0)), 0x1p-4);
  const Operand sum = Rounded(Add(a, c), 0x1p-3);
  const Operand y =
      Gemm(Reshape(Rounded(MaxPool2d(sum, {.window_dimensions = {2, 2},
                                           .strides = {2, 2}}),
                           0x1p-3),
                   {1, 1600}),
           Quantized({10, 1600}, 0), {.b_transpose = true});
  CheckAt({y}, {{}});

  for (const auto& [name, kind] :
       {std::pair("x86-64-v3", "tiled-int16"),
        std::pair("x86-64-v3+vnni", "tiled-int8"),
        std::pair("x86-64-v4+vnni", "tiled-int8"),
        std::pair("aarch64+dotprod", "tiled-int8")}) {
    std::vector<StepSummary> steps = Steps(y, name);
    EXPECT_EQ(std::ranges::count(steps, kind, &StepSummary::kind), 3) << name;
    // The first transposes, and the last gives floats.
    steps = {steps.begin() + 1, steps.end() - 1};
    for (const StepSummary& step : steps)
      EXPECT_EQ(step.result.data_type, kUint8) << name << " " << step.kind;
  }
}

TEST_F(QuantizedLayers, ConcatsAndPoolsMoveBytes) {
  const Operand scale = Scale(4, 0x1p-5);
  const Operand zero = Zero(4);
  const auto alike = [&](Operand x) {
    return DequantizeLinear(QuantizeLinear(x, scale, zero), scale, zero);
  };
  const Operand a = alike(In({1, 8, 9, 9}));
  for (const Operand b :
       {alike(In({1, 12, 9, 9})), Rounded(In({1, 12, 9, 9}), 0x1p-6)}) {
    const Operand pooled =
        alike(MaxPool2d(alike(Concat({a, b}, 1)), {.window_dimensions = {3, 3},
                                                   .padding = {1, 1, 2, 0}}));
    const Operand y = Conv2d(pooled, Quantized({16, 20, 1, 1}, 0));
    CheckAt({y}, {{}});
    for (const StepSummary& step : Steps(QuantizeLinear(y, scale, zero)))
      EXPECT_EQ(step.result.data_type, kUint8) << step.kind;
  }
}

TEST_F(QuantizedLayers, AWindowThatIsAllPaddingGivesTheZeroPoint) {
  const Operand scale = Scale(4, 0x1p-5);
  const Operand zero = Zero(4);
  const Operand bytes = QuantizeLinear(In({1, 8, 9, 9}), scale, zero);
  const Operand pooled =
      MaxPool2d(DequantizeLinear(bytes, scale, zero),
                {.window_dimensions = {3, 3}, .padding = {1, 1, 3, 0}});
  CheckAt({DequantizeLinear(QuantizeLinear(pooled, scale, zero), scale, zero)},
          {{}});
}

TEST_F(QuantizedLayers, WeightsThatTheGraphQuantizesAreFolded) {
  const Operand scale = Scale(2, 0x1p-5);
  const Operand zero = Weights({1, 1}, kInt8, {0, 0});
  const Operand weights = DequantizeLinear(
      QuantizeLinear(Weights({130, 140}), scale, zero), scale, zero);
  const Operand y = Matmul(
      DequantizeLinear(In({9, 130}, kUint8, All(kUint8)), scale, Zero(2)),
      weights);
  CheckAt({y}, {{}});
  const std::vector<StepSummary> steps = Steps(y);
  ASSERT_EQ(steps.size(), 1);
  EXPECT_EQ(steps[0].kind, "tiled-int16");
}

TEST_F(QuantizedLayers, SayWhyTheyMultiplyFloats) {
  const Operand x = Rounded(In({9, 64}), 0x1p-6);
  const auto why = [&](Operand weights, Operand input,
                       std::string_view target = "x86-64-v3") {
    const Operand y = Matmul(input, weights);
    CheckAt({y}, {{}});
    const StepSummary step = Steps(y, target).back();
    EXPECT_EQ(step.kind == "tiled", !step.why_floats.empty());
    return step.why_floats;
  };
  EXPECT_THAT(why(Quantized({64, 80}, 0), x), HasSubstr("along the depth"));
  EXPECT_EQ(why(Quantized({64, 80}, 1), In({9, 64})),
            "its input is not quantized");
  EXPECT_EQ(why(Weights({64, 80}), x), "its weights are not quantized");
  EXPECT_THAT(why(Rounded(In({64, 8}), 0x1p-6), x), HasSubstr("no constant"));
  EXPECT_THAT(why(Quantized({64, 80}, 1), x, "aarch64"),
              HasSubstr("no instruction"));
  EXPECT_EQ(why(Quantized({64, 80}, 1), x), "");
}

// Both factors are dequantized by blocks of the depth.
struct BlockProduct {
  Dim rows = 7;
  int64_t depth = 256;
  int64_t columns = 75;
  int64_t block = 32;
  DataType type = kUint4;
  Range weights = All(type);
  Range input = All(kInt8);

  Operand Build(Network& net) const {
    const int64_t blocks = depth / block;
    const Operand steps =
        net.Cast(net.In({rows, blocks, block}, kInt8, input), kFloat32);
    const Operand x =
        net.Reshape(net.Mul(steps, net.In({rows, blocks, 1})), {rows, depth});
    const Shape each = {columns, blocks};
    const Operand w = net.DequantizeLinear(
        net.Weights({columns, depth}, type, weights), net.Weights(each),
        net.Weights(each, type, net.OneIn(2) ? All(type) : Range{0, 0}));
    return net.Matmul(x, net.Transpose(w));
  }
};

TEST(BlockProducts, OfEveryWidthAndLength) {
  const std::vector<std::tuple<DataType, Range, std::string>> kinds = {
      {kUint4, All(kUint4), "tiled-int8-4bit"},
      {kInt4, All(kInt4), "tiled-int8-4bit"},
      {kUint4, {0, 3}, "tiled-int8-2bit"},
      {kUint8, All(kUint8), "tiled-int16-8bit"},
      {kInt8, All(kInt8), "tiled-int16-8bit"}};
  for (size_t seed = 0; seed < 2 * kinds.size(); ++seed) {
    Network net(1000 * Round() + seed);
    const auto& [type, range, kind] = kinds[seed % kinds.size()];
    const auto block = net.Pick<int64_t>({16, 32, 48, 128, 1024});
    const Operand y = BlockProduct{net.Pick<int64_t>({1, 2, 13}),
                                   block * (1 + 300 / block),
                                   net.Pick<int64_t>({64, 75}),
                                   block,
                                   type,
                                   range}
                          .Build(net);
    net.CheckAt({y}, {{}});
    EXPECT_EQ(Steps(net, y, "x86-64-v3").back().kind, kind);
  }
}

TEST(BlockProducts, WithOpenRows) {
  Network net;
  const Operand y = BlockProduct{Dim::Named("n", {.hint = 40})}.Build(net);
  net.CheckAt({y}, {{{"n", 1}}, {{"n", 3}}, {{"n", 41}}});
  EXPECT_EQ(Steps(net, y, "x86-64-v3").back().kind, "tiled-int8-4bit");
}

TEST(BlockProducts, DoNotSaturateAtTheExtremes) {
  for (const DataType type : {kUint4, kUint8}) {
    Network net;
    const double most = All(type).high;
    net.CheckAt({BlockProduct{.depth = 1024,
                              .block = 512,
                              .type = type,
                              .weights = {most, most},
                              .input = {-128, -128}}
                     .Build(net)},
                {{}});
  }
}

TEST(BlockProducts, OfAnOddLengthStayInFloats) {
  Network net;
  const Operand y = BlockProduct{.depth = 240, .block = 24}.Build(net);
  net.CheckAt({y}, {{}});
  EXPECT_EQ(Steps(net, y, "x86-64-v3").back().kind, "tiled");
}

}  // namespace
}  // namespace weldnn::test
