// Each typed method must reach its operator, with each argument in its place.

#include <gtest/gtest.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "graph/printer.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using enum DataType;
using B = GraphBuilder;

class Method : public testing::Test {
 protected:
  // An input named after the operand that it is meant to become.
  Operand In(const std::string& name, const Shape& shape,
             DataType type = kFloat32) {
    return b.Input(name, {type, shape});
  }
  Operand Input(const Shape& shape = {2, 2}) { return In("input", shape); }
  Operand Image() { return Input({1, 4, 4, 4}); }
  Operand Indices(const Shape& shape) { return In("indices", shape, kInt32); }

  // Checks the call as printed, where an operand in its place shows as its bare
  // name and a default does not show. Then starts a new graph.
  void Expect(Operand result, std::string_view call) {
    const absl::StatusOr<Graph> graph =
        std::exchange(b, B()).Build({{"y", result}});
    ASSERT_TRUE(graph.ok()) << graph.status();
    std::string text = ToString(*graph);
    for (const auto& [name, id] : graph->inputs) {
      text = absl::StrReplaceAll(text, {{absl::StrCat(name, "=%", id), name}});
    }
    text.resize(text.rfind(" : "));
    EXPECT_EQ(text.substr(text.rfind(" = ") + 3), call);
  }
  void Expect(const std::vector<Operand>& results, std::string_view call) {
    Expect(results.back(), call);
  }

  B b;  // NOLINT(*-non-private-member-variables-in-classes)
};

template <typename... Parameters>
using Methods =
    std::vector<std::pair<Operand (B::*)(Parameters...), std::string>>;

TEST_F(Method, Unary) {
  const Methods<Operand, const OperatorOptions&> methods = {
      {&B::Abs, "abs"},
      {&B::Ceil, "ceil"},
      {&B::Cos, "cos"},
      {&B::Erf, "erf"},
      {&B::Exp, "exp"},
      {&B::Floor, "floor"},
      {&B::Identity, "identity"},
      {&B::Log, "log"},
      {&B::Neg, "neg"},
      {&B::Reciprocal, "reciprocal"},
      {&B::RoundEven, "roundEven"},
      {&B::Sign, "sign"},
      {&B::Sin, "sin"},
      {&B::Sqrt, "sqrt"},
      {&B::Tan, "tan"},
      {&B::Gelu, "gelu"},
      {&B::HardSwish, "hardSwish"},
      {&B::Relu, "relu"},
      {&B::Sigmoid, "sigmoid"},
      {&B::Softplus, "softplus"},
      {&B::Softsign, "softsign"},
      {&B::Tanh, "tanh"}};
  for (const auto& [method, name] : methods)
    Expect((b.*method)(Input(), {"L"}), name + " [L](input)");
  Expect(b.IsNaN(In("a", {}), {"L"}), "isNaN [L](a)");
  Expect(b.IsInfinite(In("a", {}), {"L"}), "isInfinite [L](a)");
  Expect(b.LogicalNot(In("a", {}, kUint8), {"L"}), "logicalNot [L](a)");
}

TEST_F(Method, Binary) {
  const Methods<Operand, Operand, const OperatorOptions&> methods = {
      {&B::Add, "add"},
      {&B::Sub, "sub"},
      {&B::Mul, "mul"},
      {&B::Div, "div"},
      {&B::Max, "max"},
      {&B::Min, "min"},
      {&B::Pow, "pow"},
      {&B::Equal, "equal"},
      {&B::NotEqual, "notEqual"},
      {&B::Greater, "greater"},
      {&B::GreaterOrEqual, "greaterOrEqual"},
      {&B::Lesser, "lesser"},
      {&B::LesserOrEqual, "lesserOrEqual"},
      {&B::LogicalAnd, "logicalAnd"},
      {&B::LogicalOr, "logicalOr"},
      {&B::LogicalXor, "logicalXor"}};
  for (const auto& [method, name] : methods) {
    Expect((b.*method)(In("a", {}, kUint8), In("b", {}, kUint8), {"L"}),
           name + " [L](a, b)");
  }
}

TEST_F(Method, Reductions) {
  const Methods<Operand, const ReduceOptions&> methods = {
      {&B::ReduceL1, "reduceL1"},
      {&B::ReduceL2, "reduceL2"},
      {&B::ReduceLogSum, "reduceLogSum"},
      {&B::ReduceLogSumExp, "reduceLogSumExp"},
      {&B::ReduceMax, "reduceMax"},
      {&B::ReduceMean, "reduceMean"},
      {&B::ReduceMin, "reduceMin"},
      {&B::ReduceProduct, "reduceProduct"},
      {&B::ReduceSum, "reduceSum"},
      {&B::ReduceSumSquare, "reduceSumSquare"}};
  for (const auto& [method, name] : methods) {
    Expect((b.*method)(Input(), {}), name + "(input, axes=[0,1])");
    Expect((b.*method)(Input(), {.axes = {}}), name + "(input, axes=[])");
    Expect((b.*method)(Input(),
                       {.axes = {1}, .keep_dimensions = true, .label = "L"}),
           name + " [L](input, axes=[1], keepDimensions=true)");
  }
  const Methods<Operand, int64_t, const ArgMinMaxOptions&> searches = {
      {&B::ArgMin, "argMin"}, {&B::ArgMax, "argMax"}};
  for (const auto& [method, name] : searches) {
    Expect((b.*method)(Input(), 0, {}), name + "(input, axis=0)");
    Expect(
        (b.*method)(Input(), 1, {true, kInt64, "L"}),
        name +
            R"( [L](input, axis=1, keepDimensions=true, outputDataType="int64"))");
  }
  Expect(b.CumulativeSum(Input(), 1, {.exclusive = true, .label = "L"}),
         "cumulativeSum [L](input, axis=1, exclusive=true)");
  Expect(b.CumulativeSum(Input(), 0, {.reversed = true}),
         "cumulativeSum(input, axis=0, reversed=true)");
}

TEST_F(Method, Activations) {
  Expect(b.Clamp(Input(), {.min_value = 1}),
         "clamp(input, minValue=1, maxValue=inf)");
  Expect(b.Clamp(Input(), {.max_value = 6, .label = "L"}),
         "clamp [L](input, minValue=-inf, maxValue=6)");
  Expect(b.Elu(Input()), "elu(input)");
  Expect(b.Elu(Input(), {2, "L"}), "elu [L](input, alpha=2)");
  Expect(b.HardSigmoid(Input()), "hardSigmoid(input)");
  Expect(b.HardSigmoid(Input(), {2, 3, "L"}),
         "hardSigmoid [L](input, alpha=2, beta=3)");
  Expect(b.LeakyRelu(Input()), "leakyRelu(input)");
  Expect(b.LeakyRelu(Input(), {2, "L"}), "leakyRelu [L](input, alpha=2)");
  Expect(b.Linear(Input()), "linear(input)");
  Expect(b.Linear(Input(), {2, 3, "L"}), "linear [L](input, alpha=2, beta=3)");
  Expect(b.Prelu(Input(), In("slope", {}), {"L"}), "prelu [L](input, slope)");
  Expect(b.Softmax(Input(), 1, {"L"}), "softmax [L](input, axis=1)");
}

TEST_F(Method, SelectionAndConversions) {
  Expect(b.Where(In("condition", {}, kUint8), In("trueValue", {}),
                 In("falseValue", {}), {"L"}),
         "where [L](condition, trueValue, falseValue)");
  Expect(b.Cast(Input(), kInt8, {"L"}), R"(cast [L](input, dataType="int8"))");
  Expect(b.QuantizeLinear(Input({2}), In("scale", {1}),
                          In("zeroPoint", {1}, kInt4), {"L"}),
         "quantizeLinear [L](input, scale, zeroPoint)");
  Expect(b.DequantizeLinear(In("input", {2}, kUint4), In("scale", {1}),
                            In("zeroPoint", {1}, kUint4), {"L"}),
         "dequantizeLinear [L](input, scale, zeroPoint)");
}

TEST_F(Method, Products) {
  Expect(b.Matmul(In("a", {2, 3}), In("b", {3, 4}), {"L"}), "matmul [L](a, b)");
  Expect(b.Gemm(In("a", {2, 3}), In("b", {4, 3}), {.b_transpose = true}),
         "gemm(a, b, bTranspose=true)");
  Expect(b.Gemm(In("a", {3, 2}), In("b", {3, 4}),
                {.c = In("c", {4}),
                 .alpha = 2,
                 .beta = 3,
                 .a_transpose = true,
                 .label = "L"}),
         "gemm [L](a, b, c, alpha=2, beta=3, aTranspose=true)");
}

TEST_F(Method, Conv2d) {
  using enum Conv2dFilterLayout;
  const auto with = [&](Conv2dFilterLayout layout) {
    return b.Conv2d(Image(), In("filter", {4, 4, 4, 4}),
                    {.filter_layout = layout});
  };
  Expect(with(Conv2dOptions().filter_layout), "conv2d(input, filter)");
  Expect(with(kOhwi), R"(conv2d(input, filter, filterLayout="ohwi"))");
  Expect(with(kIhwo), R"(conv2d(input, filter, filterLayout="ihwo"))");
  Expect(b.Conv2d(Image(), In("filter", {1, 1, 2, 6}),
                  {.padding = {1, 2, 3, 4},
                   .strides = {5, 6},
                   .dilations = {7, 8},
                   .groups = 2,
                   .input_layout = InputLayout::kNhwc,
                   .filter_layout = kHwio,
                   .bias = In("bias", {6}),
                   .label = "L"}),
         "conv2d [L](input, filter, bias, padding=[1,2,3,4], strides=[5,6], "
         "dilations=[7,8], groups=2, "
         R"(inputLayout="nhwc", filterLayout="hwio"))");
}

TEST_F(Method, ConvTranspose2d) {
  using enum ConvTranspose2dFilterLayout;
  Expect(b.ConvTranspose2d(Image(), In("filter", {4, 1, 1, 1})),
         "convTranspose2d(input, filter)");
  Expect(
      b.ConvTranspose2d(Image(), In("filter", {1, 1, 1, 4}),
                        {.output_sizes = {4, 4}, .filter_layout = kOhwi}),
      R"(convTranspose2d(input, filter, outputSizes=[4,4], filterLayout="ohwi"))");
  Expect(b.ConvTranspose2d(Image(), In("filter", {1, 1, 3, 4}),
                           {.padding = {1, 2, 3, 4},
                            .strides = {5, 6},
                            .dilations = {7, 8},
                            .output_padding = {2, 1},
                            .groups = 2,
                            .input_layout = InputLayout::kNhwc,
                            .filter_layout = kHwoi,
                            .bias = In("bias", {6}),
                            .label = "L"}),
         "convTranspose2d [L](input, filter, bias, padding=[1,2,3,4], "
         "strides=[5,6], dilations=[7,8], outputPadding=[2,1], groups=2, "
         R"(inputLayout="nhwc", filterLayout="hwoi"))");
}

TEST_F(Method, PoolsAndResampling) {
  const Methods<Operand, const Pool2dOptions&> methods = {
      {&B::AveragePool2d, "averagePool2d"},
      {&B::L2Pool2d, "l2Pool2d"},
      {&B::MaxPool2d, "maxPool2d"}};
  for (const auto& [method, name] : methods) {
    Expect((b.*method)(Image(), {.output_sizes = {1, 1}}),
           name + "(input, windowDimensions=[4,4], outputSizes=[1,1])");
    Expect((b.*method)(Image(), {.window_dimensions = {1, 2},
                                 .padding = {1, 2, 3, 4},
                                 .strides = {5, 6},
                                 .dilations = {7, 8},
                                 .layout = InputLayout::kNhwc,
                                 .output_shape_rounding = RoundingType::kCeil,
                                 .label = "L"}),
           name +
               " [L](input, windowDimensions=[1,2], padding=[1,2,3,4], "
               "strides=[5,6], dilations=[7,8], "
               R"(layout="nhwc", outputShapeRounding="ceil"))");
  }
  Expect(b.Resample2d(Image()), "resample2d(input)");
  Expect(b.Resample2d(Image(), {.sizes = {8, 2}}),
         "resample2d(input, scales=[2,0.5], sizes=[8,2])");
  Expect(b.Resample2d(Image(), {.mode = InterpolationMode::kLinear,
                                .scales = {2, 3},
                                .axes = {1, 2},
                                .label = "L"}),
         R"(resample2d [L](input, mode="linear", scales=[2,3], axes=[1,2]))");
}

TEST_F(Method, Normalizations) {
  Expect(b.BatchNormalization(Input(), In("mean", {2}), In("variance", {2})),
         "batchNormalization(input, mean, variance)");
  Expect(b.BatchNormalization(Input(), In("mean", {2}), In("variance", {2}),
                              {.scale = In("scale", {2}),
                               .bias = In("bias", {2}),
                               .axis = 0,
                               .epsilon = 2,
                               .label = "L"}),
         "batchNormalization [L](input, mean, variance, scale, bias, axis=0, "
         "epsilon=2)");
  Expect(b.InstanceNormalization(Image()), "instanceNormalization(input)");
  Expect(
      b.InstanceNormalization(Image(), {.scale = In("scale", {4}),
                                        .bias = In("bias", {4}),
                                        .epsilon = 2,
                                        .layout = InputLayout::kNhwc,
                                        .label = "L"}),
      R"(instanceNormalization [L](input, scale, bias, epsilon=2, layout="nhwc"))");
  Expect(b.LayerNormalization(Input()), "layerNormalization(input, axes=[1])");
  Expect(b.LayerNormalization(Input(), {.scale = In("scale", {2}),
                                        .bias = In("bias", {2}),
                                        .axes = {0},
                                        .epsilon = 2,
                                        .label = "L"}),
         "layerNormalization [L](input, scale, bias, axes=[0], epsilon=2)");
}

TEST_F(Method, Movement) {
  Expect(b.Concat({Input(), In("second", {2, 1})}, 1, {"L"}),
         "concat [L](inputs=[%0, %1], axis=1)");
  Expect(b.Expand(Input({1}), {3}, {"L"}), "expand [L](input, newShape=[3])");
  Expect(b.Reshape(Input(), {4}, {"L"}), "reshape [L](input, newShape=[4])");
  Expect(b.Tile(Input(), {2, 3}, {"L"}), "tile [L](input, repetitions=[2,3])");
  Expect(b.Pad(Input({3}), {1}, {2}, {.value = 5, .label = "L"}),
         "pad [L](input, beginningPadding=[1], endingPadding=[2], value=5)");
  Expect(b.Pad(Input({3}), {1}, {2}, {.mode = PaddingMode::kEdge}),
         R"(pad(input, beginningPadding=[1], endingPadding=[2], mode="edge"))");
  Expect(
      b.Pad(Input({}), {}, {}, {.mode = PaddingMode::kReflection}),
      R"(pad(input, beginningPadding=[], endingPadding=[], mode="reflection"))");
  Expect(b.Reverse(Input()), "reverse(input, axes=[0,1])");
  Expect(b.Reverse(Input(), {.axes = {1}, .label = "L"}),
         "reverse [L](input, axes=[1])");
  Expect(b.Slice(Input({9}), {1}, {2}),
         "slice(input, starts=[1], sizes=[2], strides=[1])");
  Expect(b.Slice(Input({9}), {1}, {2}, {.strides = {3}, .label = "L"}),
         "slice [L](input, starts=[1], sizes=[2], strides=[3])");
  Expect(b.Split(Input(), 2, {1, "L"}),
         "split [L](input, splits=[1,1], axis=1)");
  Expect(b.Split(Input(), {2}, {1, "L"}),
         "split [L](input, splits=[2], axis=1)");
  Expect(b.Transpose(Input()), "transpose(input, permutation=[1,0])");
  Expect(b.Transpose(Input(), {.permutation = {0, 1}, .label = "L"}),
         "transpose [L](input, permutation=[0,1])");
  Expect(b.Triangular(Input()), "triangular(input)");
  Expect(b.Triangular(Input(), {false, -1, "L"}),
         "triangular [L](input, upper=false, diagonal=-1)");
}

TEST_F(Method, Indexing) {
  Expect(b.Gather(Input(), Indices({})), "gather(input, indices)");
  Expect(b.Gather(Input(), Indices({}), {1, "L"}),
         "gather [L](input, indices, axis=1)");
  Expect(b.GatherElements(Input(), Indices({2, 1}), {1, "L"}),
         "gatherElements [L](input, indices, axis=1)");
  Expect(b.GatherND(Input(), Indices({2}), {"L"}),
         "gatherND [L](input, indices)");
  Expect(b.ScatterElements(Input(), Indices({2, 1}), In("updates", {2, 1}),
                           {1, "L"}),
         "scatterElements [L](input, indices, updates, axis=1)");
  Expect(b.ScatterND(Input(), Indices({2}), In("updates", {}), {"L"}),
         "scatterND [L](input, indices, updates)");
}

// With 2 steps, and 1 for the batch, input and hidden sizes.
class RecurrentMethod : public Method {
 protected:
  using enum RecurrentActivation;
  using enum RecurrentDirection;

  std::vector<Operand> Gru(const GruOptions& options) {
    return b.Gru(Input({2, 1, 1}), In("weight", {1, 3, 1}),
                 In("recurrentWeight", {1, 3, 1}), 2, 1, options);
  }
  Operand GruCell(const GruCellOptions& options) {
    return b.GruCell(Input({1, 1}), In("weight", {3, 1}),
                     In("recurrentWeight", {3, 1}), In("hiddenState", {1, 1}),
                     1, options);
  }
  std::vector<Operand> Lstm(int64_t directions, const LstmOptions& options) {
    return b.Lstm(Input({2, 1, 1}), In("weight", {directions, 4, 1}),
                  In("recurrentWeight", {directions, 4, 1}), 2, 1, options);
  }
  std::vector<Operand> LstmCell(const LstmCellOptions& options) {
    return b.LstmCell(Input({1, 1}), In("weight", {4, 1}),
                      In("recurrentWeight", {4, 1}), In("hiddenState", {1, 1}),
                      In("cellState", {1, 1}), 1, options);
  }
};

TEST_F(RecurrentMethod, Gru) {
  Expect(Gru({}), "gru(input, weight, recurrentWeight, steps=2, hiddenSize=1)");
  Expect(Gru({.bias = In("bias", {1, 3}),
              .recurrent_bias = In("recurrentBias", {1, 3}),
              .initial_hidden_state = In("initialHiddenState", {1, 1, 1}),
              .reset_after = false,
              .return_sequence = true,
              .direction = kBackward,
              .layout = GruWeightLayout::kRzn,
              .activations = {kRelu, kSigmoid},
              .label = "L"}),
         "gru [L](input, weight, recurrentWeight, bias, recurrentBias, "
         "initialHiddenState, steps=2, hiddenSize=1, resetAfter=false, "
         R"(returnSequence=true, direction="backward", layout="rzn", )"
         R"(activations=["relu","sigmoid"]))");
  Expect(GruCell({}),
         "gruCell(input, weight, recurrentWeight, hiddenState, hiddenSize=1)");
  Expect(GruCell({.bias = In("bias", {3}),
                  .recurrent_bias = In("recurrentBias", {3}),
                  .reset_after = false,
                  .layout = GruWeightLayout::kRzn,
                  .activations = {kTanh, kRelu},
                  .label = "L"}),
         "gruCell [L](input, weight, recurrentWeight, hiddenState, bias, "
         "recurrentBias, hiddenSize=1, resetAfter=false, "
         R"(layout="rzn", activations=["tanh","relu"]))");
}

TEST_F(RecurrentMethod, Lstm) {
  Expect(Lstm(1, {}),
         "lstm(input, weight, recurrentWeight, steps=2, hiddenSize=1)");
  Expect(Lstm(2, {.bias = In("bias", {2, 4}),
                  .recurrent_bias = In("recurrentBias", {2, 4}),
                  .peephole_weight = In("peepholeWeight", {2, 3}),
                  .initial_hidden_state = In("initialHiddenState", {2, 1, 1}),
                  .initial_cell_state = In("initialCellState", {2, 1, 1}),
                  .return_sequence = true,
                  .direction = kBoth,
                  .layout = LstmWeightLayout::kIfgo,
                  .activations = {kRelu, kSigmoid, kTanh},
                  .label = "L"}),
         "lstm [L](input, weight, recurrentWeight, bias, recurrentBias, "
         "peepholeWeight, initialHiddenState, initialCellState, steps=2, "
         "hiddenSize=1, "
         R"(returnSequence=true, direction="both", layout="ifgo", )"
         R"(activations=["relu","sigmoid","tanh"]))");
  Expect(LstmCell({}),
         "lstmCell(input, weight, recurrentWeight, hiddenState, cellState, "
         "hiddenSize=1)");
  Expect(LstmCell({.bias = In("bias", {4}),
                   .recurrent_bias = In("recurrentBias", {4}),
                   .peephole_weight = In("peepholeWeight", {3}),
                   .layout = LstmWeightLayout::kIfgo,
                   .activations = {kTanh, kRelu, kRelu},
                   .label = "L"}),
         "lstmCell [L](input, weight, recurrentWeight, hiddenState, cellState, "
         "bias, recurrentBias, peepholeWeight, hiddenSize=1, "
         R"(layout="ifgo", activations=["tanh","relu","relu"]))");
}

TEST_F(Method, BatchNormalizationExtensions) {
  const auto channels = [&](const std::string& name) { return In(name, {2}); };
  Expect(b.BatchNormalizationTraining(Input(), {.scale = channels("scale"),
                                                .bias = channels("bias"),
                                                .axis = 0,
                                                .epsilon = 0.5}),
         "batchNormalizationTraining(input, scale, bias, axis=0, epsilon=0.5)");
  Expect(b.BatchNormalizationBackward(In("gradOutput", {2, 2}), Input(),
                                      channels("mean"), channels("variance"),
                                      {.scale = channels("scale"),
                                       .grad_scale = channels("gradScale"),
                                       .grad_bias = channels("gradBias"),
                                       .axis = 0,
                                       .epsilon = 0.5,
                                       .use_global_stats = true,
                                       .propagation = Gradients::kData}),
         "batchNormalizationBackward(gradOutput, input, mean, variance, scale, "
         "gradScale, gradBias, axis=0, epsilon=0.5, useGlobalStats=true, "
         "propagation=\"data\")");
  Expect(b.ReluBackward(In("gradOutput", {2}), In("output", {2})),
         "reluBackward(gradOutput, output)");
}

TEST_F(Method, GroupNormalization) {
  const auto sets = [&](const std::string& name) { return In(name, {1, 2}); };
  Expect(b.GroupNormalization(Image(), 2,
                              {.scale = In("scale", {4}),
                               .bias = In("bias", {4}),
                               .mean = sets("mean"),
                               .variance = sets("variance"),
                               .axis = 3,
                               .epsilon = 0.5}),
         "groupNormalization(input, scale, bias, mean, variance, groups=2, "
         "axis=3, epsilon=0.5)");
  Expect(b.GroupNormalizationTraining(
             Image(), 2,
             {.scale = In("scale", {4}), .bias = In("bias", {4}), .axis = 3}),
         "groupNormalizationTraining(input, scale, bias, groups=2, axis=3)");
  Expect(b.GroupNormalizationBackward(
             In("gradOutput", {1, 4, 4, 4}), Image(), sets("mean"),
             sets("variance"), 2,
             {.scale = In("scale", {4}), .use_global_stats = true}),
         "groupNormalizationBackward(gradOutput, input, mean, variance, scale, "
         "groups=2, useGlobalStats=true)");
}

TEST_F(Method, LocalResponseNormalization) {
  Expect(b.LocalResponseNormalization(Image(), 3,
                                      {.alpha = 0.25,
                                       .beta = 0.5,
                                       .k = 1.5,
                                       .region = ResponseRegion::kWithin,
                                       .axis = 3}),
         "localResponseNormalization(input, size=3, alpha=0.25, beta=0.5, "
         "k=1.5, region=\"within\", axis=3)");
  Expect(b.LocalResponseNormalizationBackward(In("gradOutput", {2, 2}), Input(),
                                              5),
         "localResponseNormalizationBackward(gradOutput, input, size=5)");
}

}  // namespace
}  // namespace weldnn
