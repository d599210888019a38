// Every primitive with open sizes: one program, at sizes around its edges.

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "api/driver/driver.h"
#include "base/dim.h"
#include "gtest/gtest.h"
#include "tests/differential/network.h"

namespace weldnn::test {
namespace {

using enum DataType;

// The sizes n, h and w. Tests run with ordinary hints, and with hints of 1.
class AtManySizes : public testing::TestWithParam<bool>, protected Network {
 protected:
  Dim Named(std::string name, int64_t hint) const {
    return Dim::Named(std::move(name), {.hint = GetParam() ? hint : 1});
  }
  Dim n() const { return Named("n", 2); }
  Dim h() const { return Named("h", 20); }
  Dim w() const { return Named("w", 44); }

  // Each of `calls` is {n, h, w}.
  void CheckCalls(const std::vector<Operand>& outputs,
                  const std::vector<Shape>& calls) {
    std::vector<Sizes> sizes;
    sizes.reserve(calls.size());
    for (const Shape& call : calls)
      sizes.push_back({{"n", call[0]}, {"h", call[1]}, {"w", call[2]}});
    CheckAt(outputs, sizes);
  }
  void CheckUsualCalls(const std::vector<Operand>& outputs) {
    CheckCalls(outputs, {{1, 1, 1},
                         {2, 2, 2},
                         {1, 3, 17},
                         {3, 16, 4},
                         {1, 7, 65},
                         {5, 9, 8},
                         {1, 33, 15},
                         {2, 20, 44},
                         {1, 66, 1},
                         {1, 5, 131}});
  }

  Operand Small(const Shape& shape) {
    return Weights(shape, kFloat32, {-0.3, 0.3});
  }
  Operand Planes(int64_t channels) { return In({n(), channels, h(), w()}); }
  Operand Pixels(int64_t channels) { return In({n(), h(), w(), channels}); }
};

TEST_P(AtManySizes, ElementwiseWorkAndViews) {
  const Operand x = In({n(), h(), w()});
  const Operand bytes = In({h(), w()}, kInt8, {-9, 9});
  CheckUsualCalls({Tanh(Add(Mul(x, In({h(), 1})), Exp(In({n(), 1, w()})))),
                   Transpose(x, {.permutation = {0, 2, 1}}), Reverse(x),
                   Triangular(x), Reshape(Transpose(x), {h() * w(), n()}),
                   Tile(bytes, {n(), 2}),
                   Expand(Cast(bytes, kFloat16), {n(), h(), w()}),
                   Range(h() - 3, w(), -2)});
}

TEST(OpenSizes, LongFormulasAreCutIntoTasks) {
  const Dim n = Dim::Named("n", {.hint = 1});
  const Dim m = Dim::Named("m", {.hint = 1});
  const auto grown = [](const Dim& x) {
    return x + FloorDiv(Min(x, 9), 2) + Min(x, 9) - 1;
  };
  Network net;
  const Operand y =
      net.Pad(net.Expand(net.Add(net.In({m, 1, 1}), net.ReduceSum(net.In({n}))),
                         {m, grown(n), grown(n)}),
              {Min(m, 9) - 1, Min(grown(n), 9) - 1, 0},
              {FloorDiv(Min(m, 9), 2), 1, 0}, {.mode = PaddingMode::kEdge});
  EXPECT_EQ(CompileProgram(net.Finish({y}), {.threads = 64}).status(),
            absl::OkStatus());
}

TEST_P(AtManySizes, MatmulByWeights) {
  const Operand x = In({n(), h(), 40});
  const Operand narrow =
      DequantizeLinear(Weights({40, 512}, kInt4, {-8, 7}), Small({5, 512}),
                       Weights({5, 512}, kInt4));
  CheckUsualCalls({Gelu(Add(Matmul(x, Small({40, 83})), Small({83}))),
                   Matmul(Relu(x), narrow),
                   Matmul(x, Cast(Weights({40, 512}, kFloat16), kFloat32)),
                   Matmul(Small({7, 40}), In({40, w()}))});
}

TEST_P(AtManySizes, Float64) {
  const Operand x = In({n(), h(), 40}, kFloat64);
  const Operand y = Tanh(Matmul(x, Weights({40, 19}, kFloat64)));
  CheckUsualCalls(
      {Softmax(y, 1), Matmul(In({n(), w(), h()}, kFloat64), y),
       AveragePool2d(In({n(), 3, h(), w()}, kFloat64),
                     {.window_dimensions = {3, 3}, .padding = {1, 1, 1, 1}})});
}

TEST_P(AtManySizes, MatmulWithOpenDepthAndColumns) {
  const Operand x = In({n(), h(), w()});
  const Operand turned = Transpose(x, {.permutation = {0, 2, 1}});
  CheckUsualCalls({Matmul(x, turned), Relu(Matmul(turned, x)),
                   Matmul(x, In({w(), 19})), Matmul(In({3, h()}), x)});
}

TEST_P(AtManySizes, AttentionOverACache) {
  const Dim keys = h() + w();
  const auto heads = [&](const Dim& length) {
    return In({n(), 2, length, 16}, kFloat32, {-1, 1});
  };
  const auto cached = [&] { return Concat({heads(w()), heads(h())}, 2); };
  const Operand k = cached();
  const Operand v = cached();
  const Operand visible =
      LesserOrEqual(Range(0, keys), Reshape(Range(w(), h()), {h(), 1}));
  const Operand scores = Where(
      visible, Matmul(heads(h()), Transpose(k, {.permutation = {0, 1, 3, 2}})),
      Constant(kFloat32, -INFINITY));
  CheckUsualCalls({Matmul(Softmax(scores, 3), v), k});
}

TEST_P(AtManySizes, AttentionWithAMask) {
  const Operand scores = Matmul(In({n(), 3, h(), 5}), In({n(), 3, 5, w()}));
  const Operand weights = Softmax(Add(scores, In({n(), 1, 1, w()})), 3);
  CheckUsualCalls({Matmul(weights, In({n(), 3, w(), 21}))});
}

TEST_P(AtManySizes, DirectConvs) {
  const Operand x = Planes(3);
  const Operand y =
      Relu(Norm(Conv2d(x, Small({10, 3, 5, 5}),
                       {.padding = {2, 2, 2, 2}, .strides = {2, 2}}),
                1));
  CheckUsualCalls(
      {Conv2d(y, Small({19, 10, 1, 1}), {.strides = {2, 1}}),
       Conv2d(y, Small({6, 5, 3, 2}),
              {.padding = {2, 2, 0, 3}, .dilations = {2, 3}, .groups = 2})});
}

TEST_P(AtManySizes, WinogradConv) {
  const Operand x = Pixels(32);
  const Operand y =
      Conv2d(x, Small({32, 32, 3, 3}),
             {.padding = {1, 1, 1, 1}, .input_layout = InputLayout::kNhwc});
  CheckCalls(
      {Relu(Add(y, x))},
      {{1, 1, 1}, {2, 2, 3}, {1, 4, 4}, {3, 5, 9}, {1, 23, 17}, {1, 2, 70}});
}

TEST_P(AtManySizes, DepthwiseConvs) {
  CheckUsualCalls({Relu(Conv2d(Pixels(19), Small({19, 1, 3, 3}),
                               {.padding = {1, 1, 1, 1},
                                .strides = {2, 2},
                                .groups = 19,
                                .input_layout = InputLayout::kNhwc})),
                   Conv2d(Planes(4), Small({4, 1, 3, 3}),
                          {.padding = {1, 1, 1, 1}, .groups = 4})});
}

TEST_P(AtManySizes, TransposedConvs) {
  const Operand x = Planes(6);
  CheckUsualCalls(
      {Relu(ConvTranspose2d(x, Small({6, 5, 3, 3}),
                            {.padding = {1, 1, 1, 0}, .strides = {2, 3}})),
       ConvTranspose2d(x, Small({6, 1, 2, 2}),
                       {.strides = {2, 2}, .groups = 6})});
}

TEST_P(AtManySizes, Pools) {
  const Operand x = Pixels(11);
  const Pool2dOptions options = {.window_dimensions = {3, 3},
                                 .padding = {1, 1, 1, 1},
                                 .strides = {2, 2},
                                 .layout = InputLayout::kNhwc,
                                 .output_shape_rounding = RoundingType::kCeil};
  CheckUsualCalls({AveragePool2d(x, options), L2Pool2d(x, options),
                   AveragePool2d(x, {.layout = InputLayout::kNhwc}),
                   MaxPool2d(Planes(2), {.window_dimensions = {3, 3},
                                         .padding = {1, 1, 1, 1}})});
}

TEST_P(AtManySizes, Resampling) {
  const Operand x = Planes(3);
  Attributes swapped = {{"mode", std::string("linear")}};
  swapped.SetSizes("sizes", {w(), h()});
  CheckUsualCalls(
      {Resample2d(x, {.scales = {2, 1.5}}), Resample2d(x, {.sizes = {7, 12}}),
       Resample2d(x, {.mode = InterpolationMode::kLinear, .scales = {2, 2}}),
       Apply(Op::kResample2d, {x}, swapped)[0]});
}

TEST_P(AtManySizes, ReductionsAndNorms) {
  const Operand x = In({n(), h(), w()});
  CheckUsualCalls(
      {Softmax(x, 2), Softmax(Neg(x), 1), ReduceMean(x, {.axes = {0, 2}}),
       ReduceMax(x), ArgMax(x, 2), ArgMin(x, 1),
       LayerNormalization(x, {.scale = In({w()}), .axes = {2}, .epsilon = 0.1}),
       InstanceNormalization(Planes(3), {.epsilon = 0.1})});
}

TEST_P(AtManySizes, LongReductions) {
  const Operand x = In({Named("n", 1 << 19)}, kFloat32, {1, 2});
  const Operand y = In({Named("h", 5000), 3}, kFloat32, {-2, -1});
  const Operand z = In({Named("w", 50), Named("w", 50), 3}, kFloat32, {1, 2});
  CheckCalls(
      {ReduceSum(x), ReduceMin(x), ReduceMean(y, {.axes = {0}}),
       ReduceMax(y, {.axes = {0}}), ReduceMean(z, {.axes = {0, 1}})},
      {{1, 1, 1}, {16384, 64, 2}, {16385, 65, 33}, {600001, 200003, 300}});
}

TEST_P(AtManySizes, PadSliceAndConcat) {
  const Operand x = In({n(), h(), w()});
  const Operand wide = Concat({x, Exp(x), In({n(), h(), 3})}, 2);
  CheckUsualCalls(
      {Pad(x, {0, 1, h()}, {n(), 0, 2}, {.value = 7}),
       Pad(x, {0, 2, 3}, {1, w(), 20}, {.mode = PaddingMode::kEdge}),
       Pad(x, {0, h() - 1, 0}, {0, 0, w() - 1},
           {.mode = PaddingMode::kReflection}),
       Slice(wide, {n() - 1, 0, w()}, {1, h(), w() + 2},
             {.strides = {1, 2, 3}}),
       Split(wide, Dims{1, w(), w() + 2}, {.axis = 2})[1],
       Concat({Neg(x), In({2, h(), w()}), x}, 0)});
}

TEST_P(AtManySizes, GatherAndScatter) {
  const Operand x = In({h(), w()});
  const auto indices = [&](const Dims& shape) {
    return In(shape, kInt32, {-30, 30});
  };
  CheckUsualCalls(
      {Gather(Small({25, 9}), indices({n(), h()})),
       Gather(x, indices({n()}), {.axis = 1}),
       GatherElements(x, indices({n(), w()})), GatherND(x, indices({n(), 2})),
       ScatterElements(x, indices({h(), n()}), In({h(), n()}), {.axis = 1}),
       ScatterND(x, indices({n(), 1}), In({n(), w()}))});
}

TEST_P(AtManySizes, Scans) {
  const Operand x = In({n(), h(), w()});
  CheckUsualCalls({CumulativeSum(x, 2), CumulativeSum(Cast(x, kInt32), 1),
                   CumulativeSum(x, 2, {.exclusive = true, .reversed = true})});
}

TEST_P(AtManySizes, RecurrentLayers) {
  const Operand x = In({w(), h(), 5});
  std::vector<Operand> outputs =
      Lstm(x, Small({2, 24, 5}), Small({2, 24, 6}), w(), 6,
           {.return_sequence = true, .direction = RecurrentDirection::kBoth});
  outputs.push_back(Gru(x, Small({1, 51, 5}), Small({1, 51, 17}), w(), 17,
                        {.initial_hidden_state = In({1, h(), 17})})[0]);
  CheckUsualCalls(outputs);
}

TEST_P(AtManySizes, ExtentsThatMustBeEqual) {
  const Operand x = Planes(8);
  const Operand small = Conv2d(x, Small({8, 8, 1, 1}), {.strides = {2, 2}});
  const Operand large = Resample2d(small, {.scales = {2, 2}});
  const Operand y = Conv2d(x, Small({8, 8, 3, 3}), {.padding = {1, 1, 1, 1}});
  CheckCalls({Relu(Add(large, y)), Concat({y, large}, 1)},
             {{1, 2, 2}, {2, 4, 18}, {1, 34, 6}, {3, 20, 44}});
}

INSTANTIATE_TEST_SUITE_P(Differential, AtManySizes, testing::Bool(),
                         [](const auto& test) {
                           return test.param ? "UsualHints" : "HintsOf1";
                         });

}  // namespace
}  // namespace weldnn::test
