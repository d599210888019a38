#include "ops/op_table.h"

#include <algorithm>
#include <utility>

#include "base/fork.h"
#include "ops/shapes/inference.h"

namespace weldnn {
namespace {

using enum AttributeKind;
using enum DataType;
using enum Op;
using Ints = std::vector<int64_t>;
using Names = std::vector<std::string_view>;
using Strings = std::vector<std::string>;

constexpr TypeSet kUpToFloat32 = {kFloat32, kFloat16, kBFloat16};
constexpr TypeSet kFloats = kUpToFloat32 | TypeSet{kFloat64};
constexpr TypeSet kShort = {kInt8, kUint8, kInt16, kUint16};
constexpr TypeSet kNegatable = kFloats | TypeSet{kInt32, kInt64, kInt8, kInt16};
constexpr TypeSet kSummable =
    kFloats | TypeSet{kInt32, kUint32, kInt64, kUint64};
constexpr TypeSet kAny = kSummable | kShort;
// Their products are summed in int32.
constexpr TypeSet kFactors = {kInt16};
constexpr TypeSet kTruth = {kUint8};
constexpr TypeSet kIndices = {kInt32, kUint32, kInt64};
constexpr TypeSet kQuantized = kShort | TypeSet{kInt32, kUint32, kInt4, kUint4};

constexpr RankRange Rank(int rank) { return {rank, rank}; }
constexpr RankRange AtLeast(int rank) { return {rank, kMaxRank}; }

// The vocabulary of the table.

TensorInfo Input(TypeSet types, RankRange ranks = {}) {
  return {"input", types, ranks};
}

TensorInfo Like(std::string_view source, std::string_view name,
                RankRange ranks = {}) {
  return {name, {}, ranks, source};
}

TensorInfo Output(std::string_view source, RankRange ranks = {}) {
  return Like(source, "output", ranks);
}

TensorInfo Outputs(RankRange ranks) {
  return {"outputs", {}, ranks, "input", Passing::kList};
}

TensorInfo Optional(std::string_view name, RankRange ranks,
                    std::string_view source = "input") {
  return {name, {}, ranks, source, Passing::kOption};
}

AttributeInfo Option(std::string_view name, AttributeKind kind,
                     Attribute default_value) {
  return {name, kind, Passing::kOption, std::move(default_value)};
}

AttributeInfo Derived(std::string_view name, AttributeKind kind,
                      std::string_view when_absent) {
  return {name, kind, Passing::kOption, std::nullopt, when_absent};
}

// The first choice is the default.
AttributeInfo Choice(std::string_view name, const Names& choices) {
  return {name, kEnum,  Passing::kOption, std::string(choices.front()),
          "",   choices};
}

AttributeInfo Flag(std::string_view name) { return Option(name, kBool, false); }
AttributeInfo Real(std::string_view name, double value) {
  return Option(name, kDouble, Number(value));
}
AttributeInfo Axis() { return {"axis", kUnsigned}; }
AttributeInfo AxisOption(int64_t axis = 0) {
  return Option("axis", kUnsigned, axis);
}
// It may be open.
AttributeInfo Size(AttributeInfo attribute) {
  attribute.is_size = true;
  return attribute;
}

AttributeInfo List(std::string_view name) {
  return Size({name, kUnsignedList});
}
AttributeInfo Epsilon() { return Real("epsilon", 1e-5); }
AttributeInfo Padding() {
  return Size(Option("padding", kUnsignedList, Ints{0, 0, 0, 0}));
}
AttributeInfo Strides() { return Option("strides", kUnsignedList, Ints{1, 1}); }
AttributeInfo Dilations() {
  return Option("dilations", kUnsignedList, Ints{1, 1});
}
AttributeInfo Groups() { return Option("groups", kUnsigned, 1); }
AttributeInfo Layout(std::string_view name) {
  return Choice(name, {"nchw", "nhwc"});
}
AttributeInfo Direction() {
  return Choice("direction", {"forward", "backward", "both"});
}

AttributeInfo Activations(Strings defaults) {
  return {"activations",       kEnumList, Passing::kOption,
          std::move(defaults), "",        {"relu", "sigmoid", "tanh"}};
}

AttributeInfo WithMore(AttributeInfo attribute, Names choices) {
  attribute.more_choices = std::move(choices);
  return attribute;
}

AttributeInfo Extra(std::string_view name, AttributeKind kind,
                    std::string_view when_absent) {
  AttributeInfo attribute = Derived(name, kind, when_absent);
  attribute.is_extension = true;
  return attribute;
}

// The families.

// One operand, and one result of its data type and rank.
Signature Unary(TypeSet types, std::vector<AttributeInfo> attributes = {},
                decltype(Signature::infer) infer = InferBroadcast,
                RankRange ranks = {}) {
  return {{Input(types, ranks)},
          std::move(attributes),
          Output("input", ranks),
          infer};
}

Signature Binary() {
  return {{{"a", kAny}, Like("a", "b")}, {}, Output("a"), InferBroadcast};
}

Signature Comparison(TypeSet types) {
  return {
      {{"a", types}, Like("a", "b")}, {}, {"output", kTruth}, InferBroadcast};
}

Signature Predicate(TypeSet types) {
  return {{{"a", types}}, {}, {"output", kTruth}, InferBroadcast};
}

Signature Reduction(TypeSet types) {
  return Unary(
      types,
      {Derived("axes", kUnsignedList, "all axes"), Flag("keepDimensions")},
      InferReduction);
}

Signature ArgMinMax() {
  constexpr TypeSet kResults = {kInt32, kInt64};
  return {{Input(kAny, AtLeast(1))},
          {Axis(), Flag("keepDimensions"),
           Choice("outputDataType", kResults.names())},
          {"output", kResults, {}, "outputDataType"},
          InferArgMinMax};
}

Signature Pool2d(TypeSet types) {
  return Unary(
      types,
      {Size(Derived("windowDimensions", kUnsignedList, "the whole image")),
       Padding(), Strides(), Dilations(), Layout("layout"),
       Choice("outputShapeRounding", {"floor", "ceil"}),
       Size(Derived("outputSizes", kUnsignedList, "by outputShapeRounding"))},
      InferPool2d, Rank(4));
}

Signature MaxPool2d() {
  Signature signature = Pool2d(kAny);
  signature.attributes.push_back(Extra("emptyIsLowest", kBool, "false"));
  return signature;
}

Signature Convolution(TypeSet types, std::vector<AttributeInfo> attributes,
                      decltype(Signature::infer) infer) {
  return {{Input(types, Rank(4)), Like("input", "filter", Rank(4)),
           Optional("bias", Rank(1))},
          std::move(attributes),
          Output("input", Rank(4)),
          infer};
}

// The operands that the recurrent operators begin with, and then `rest`.
std::vector<TensorInfo> Recurrent(int rank,
                                  const std::vector<TensorInfo>& rest) {
  std::vector<TensorInfo> operands = {
      Input(kFloats, Rank(rank)), Like("input", "weight", Rank(rank)),
      Like("input", "recurrentWeight", Rank(rank))};
  operands.insert(operands.end(), rest.begin(), rest.end());
  return operands;
}

Signature Extension(Signature signature) {
  signature.is_extension = true;
  return signature;
}

// A real parameter of an extension, which may be any number.
AttributeInfo Unchecked(std::string_view name, double value) {
  return Option(name, kNumber, Number(value));
}

// The attributes of a batch or group norm, between `first` and `last`.
std::vector<AttributeInfo> AroundAxis(
    std::vector<AttributeInfo> first,
    const std::vector<AttributeInfo>& last = {}) {
  first.insert(first.end(), {AxisOption(1), Unchecked("epsilon", 1e-5)});
  first.insert(first.end(), last.begin(), last.end());
  return first;
}

// A batch or group norm that also gives the statistics that it took.
Signature Training(int rank, std::vector<AttributeInfo> attributes) {
  return Extension({{Input(kFloats, AtLeast(rank)), Optional("scale", Rank(1)),
                     Optional("bias", Rank(1))},
                    AroundAxis(std::move(attributes)),
                    Outputs(AtLeast(1)),
                    InferNormalizationTraining});
}

// Its gradients. The statistics have the least rank that the input may have.
Signature Backward(int rank, const std::vector<TensorInfo>& sums,
                   std::vector<AttributeInfo> attributes,
                   const Names& propagations) {
  std::vector<TensorInfo> operands = {
      {"gradOutput", kFloats, AtLeast(rank)},
      Like("gradOutput", "input", AtLeast(rank)),
      Like("input", "mean", Rank(rank)),
      Like("input", "variance", Rank(rank)),
      Optional("scale", Rank(1))};
  operands.insert(operands.end(), sums.begin(), sums.end());
  return Extension(
      {std::move(operands),
       AroundAxis(std::move(attributes), {Flag("useGlobalStats"),
                                          Choice("propagation", propagations)}),
       Outputs(AtLeast(1)), InferNormalizationBackward});
}

Signature LocalResponse(std::vector<TensorInfo> operands,
                        std::string_view result) {
  return Extension({std::move(operands),
                    {{"size", kUnsigned},
                     Unchecked("alpha", 1e-4),
                     Unchecked("beta", 0.75),
                     Unchecked("k", 1),
                     Choice("region", {"across", "within"}),
                     AxisOption(1)},
                    Like("input", result, AtLeast(2)),
                    InferLocalResponse});
}

std::vector<OpInfo> MakeTable() {
  const TensorInfo indices = {"indices", kIndices, AtLeast(1)};
  const AttributeInfo groups = {"groups", kUnsigned};
  const AttributeInfo steps = Size({"steps", kUnsigned});
  const AttributeInfo hidden_size = {"hiddenSize", kUnsigned};
  const AttributeInfo reset_after = Option("resetAfter", kBool, true);
  const AttributeInfo gru_layout = Choice("layout", {"zrn", "rzn"});
  const AttributeInfo gru_activations = Activations({"sigmoid", "tanh"});
  const AttributeInfo lstm_layout = Choice("layout", {"iofg", "ifgo"});
  const AttributeInfo lstm_activations =
      Activations({"sigmoid", "tanh", "tanh"});

  const Names more_activations = {"elu",      "hardSigmoid",    "leakyRelu",
                                  "linear",   "scaledTanh",     "softplus",
                                  "softsign", "thresholdedRelu"};
  const AttributeInfo parameters =
      Extra("activationParameters", kFloatList, "1 for each");
  const AttributeInfo clip = Extra("clip", kNumber, "no bound");

  // clang-format off
  std::vector<OpInfo> table = {
    // Elementwise arithmetic.
    {kAdd, "add", Binary()},
    {kSub, "sub", Binary()},
    {kMul, "mul", Binary()},
    {kDiv, "div", Binary()},
    {kMax, "max", Binary()},
    {kMin, "min", Binary()},
    {kPow, "pow", Binary()},
    {kAbs, "abs", Unary(kNegatable)},
    {kCeil, "ceil", Unary(kFloats)},
    {kCos, "cos", Unary(kFloats)},
    {kErf, "erf", Unary(kFloats)},
    {kExp, "exp", Unary(kFloats)},
    {kFloor, "floor", Unary(kFloats)},
    {kIdentity, "identity", Unary(kAny)},
    {kLog, "log", Unary(kFloats)},
    {kNeg, "neg", Unary(kNegatable)},
    {kReciprocal, "reciprocal", Unary(kFloats)},
    {kRoundEven, "roundEven", Unary(kFloats)},
    {kSign, "sign", Unary(kNegatable)},
    {kSin, "sin", Unary(kFloats)},
    {kSqrt, "sqrt", Unary(kFloats)},
    {kTan, "tan", Unary(kFloats)},

    // Comparisons and logic.
    {kEqual, "equal", Comparison(kAny)},
    {kNotEqual, "notEqual", Comparison(kAny)},
    {kGreater, "greater", Comparison(kAny)},
    {kGreaterOrEqual, "greaterOrEqual", Comparison(kAny)},
    {kLesser, "lesser", Comparison(kAny)},
    {kLesserOrEqual, "lesserOrEqual", Comparison(kAny)},
    {kLogicalAnd, "logicalAnd", Comparison(kTruth)},
    {kLogicalOr, "logicalOr", Comparison(kTruth)},
    {kLogicalXor, "logicalXor", Comparison(kTruth)},
    {kLogicalNot, "logicalNot", Predicate(kTruth)},
    {kIsNaN, "isNaN", Predicate(kFloats)},
    {kIsInfinite, "isInfinite", Predicate(kFloats)},
    {kWhere, "where",
     {{{"condition", kTruth}, {"trueValue", kAny},
       Like("trueValue", "falseValue")},
      {}, Output("trueValue"), InferBroadcast}},

    // Activations.
    {kGelu, "gelu", Unary(kFloats)},
    {kHardSwish, "hardSwish", Unary(kFloats)},
    {kRelu, "relu", Unary(kNegatable)},
    {kSigmoid, "sigmoid", Unary(kFloats)},
    {kSoftplus, "softplus", Unary(kFloats)},
    {kSoftsign, "softsign", Unary(kFloats)},
    {kTanh, "tanh", Unary(kFloats)},
    {kElu, "elu", Unary(kFloats, {Real("alpha", 1)})},
    {kLeakyRelu, "leakyRelu", Unary(kFloats, {Real("alpha", 0.01)})},
    {kLinear, "linear", Unary(kFloats, {Real("alpha", 1), Real("beta", 0)})},
    {kHardSigmoid, "hardSigmoid",
     Unary(kFloats, {Real("alpha", 0.2), Real("beta", 0.5)})},
    {kClamp, "clamp",
     Unary(kAny, {Derived("minValue", kNumber, "no bound"),
                  Derived("maxValue", kNumber, "no bound")}, InferClamp)},
    {kPrelu, "prelu",
     {{Input(kNegatable), Like("input", "slope")},
      {}, Output("input"), InferBroadcast}},
    {kSoftmax, "softmax", Unary(kFloats, {Axis()}, InferAlongAxis, AtLeast(1))},

    // Conversions.
    {kCast, "cast",
     {{Input(kAny)},
      {WithMore({.name = "dataType", .kind = kEnum, .choices = kAny.names()},
                {"float64", "bfloat16", "int16", "uint16"})},
      {"output", kAny, {}, "dataType"}, InferBroadcast}},
    {kQuantizeLinear, "quantizeLinear",
     {{Input(kUpToFloat32), Like("input", "scale"), {"zeroPoint", kQuantized}},
      {}, Output("zeroPoint"), InferQuantization}},
    {kDequantizeLinear, "dequantizeLinear",
     {{Input(kQuantized), {"scale", kUpToFloat32}, Like("input", "zeroPoint")},
      {}, Output("scale"), InferQuantization}},

    // Products and windows.
    {kMatmul, "matmul",
     {{{"a", kFloats | kFactors, AtLeast(2)}, Like("a", "b", AtLeast(2))},
      {}, Output("a", AtLeast(2)), InferMatmul}},
    {kGemm, "gemm",
     {{{"a", kFloats, Rank(2)}, Like("a", "b", Rank(2)),
       Optional("c", {0, 2}, "a")},
      {Real("alpha", 1), Real("beta", 1), Flag("aTranspose"),
       Flag("bTranspose")},
      Output("a", Rank(2)), InferGemm}},
    {kConv2d, "conv2d",
     Convolution(kUpToFloat32 | kFactors,
                 {Padding(), Strides(), Dilations(), Groups(),
                  Layout("inputLayout"),
                  Choice("filterLayout", {"oihw", "hwio", "ohwi", "ihwo"})},
                 InferConv2d)},
    {kConvTranspose2d, "convTranspose2d",
     Convolution(kUpToFloat32,
                 {Padding(), Strides(), Dilations(),
                  Size(Option("outputPadding", kUnsignedList, Ints{0, 0})),
                  Size(Derived("outputSizes", kUnsignedList,
                               "by outputPadding")),
                  Groups(), Layout("inputLayout"),
                  Choice("filterLayout", {"iohw", "hwoi", "ohwi"})},
                 InferConvTranspose2d)},
    {kAveragePool2d, "averagePool2d", Pool2d(kFloats)},
    {kL2Pool2d, "l2Pool2d", Pool2d(kFloats)},
    {kMaxPool2d, "maxPool2d", MaxPool2d()},
    {kResample2d, "resample2d",
     Unary(kUpToFloat32 | TypeSet{kInt8, kUint8},
           {Choice("mode", {"nearest-neighbor", "linear"}),
            Option("scales", kFloatList, std::vector<double>{1, 1}),
            Size(Derived("sizes", kUnsignedList, "by scales")),
            Option("axes", kUnsignedList, Ints{2, 3})},
           InferResample2d, Rank(4))},

    // Normalizations.
    {kBatchNormalization, "batchNormalization",
     {{Input(kFloats, AtLeast(1)), Like("input", "mean", Rank(1)),
       Like("input", "variance", Rank(1)), Optional("scale", Rank(1)),
       Optional("bias", Rank(1))},
      {AxisOption(1), Epsilon()},
      Output("input", AtLeast(1)), InferBatchNormalization}},
    {kInstanceNormalization, "instanceNormalization",
     {{Input(kFloats, Rank(4)), Optional("scale", Rank(1)),
       Optional("bias", Rank(1))},
      {Epsilon(), Layout("layout")},
      Output("input", Rank(4)), InferInstanceNormalization}},
    {kLayerNormalization, "layerNormalization",
     {{Input(kFloats), Optional("scale", {}), Optional("bias", {})},
      {Derived("axes", kUnsignedList, "all axes but the first"), Epsilon()},
      Output("input"), InferLayerNormalization}},

    // Reductions.
    {kReduceL1, "reduceL1", Reduction(kSummable)},
    {kReduceL2, "reduceL2", Reduction(kFloats)},
    {kReduceLogSum, "reduceLogSum", Reduction(kFloats)},
    {kReduceLogSumExp, "reduceLogSumExp", Reduction(kFloats)},
    {kReduceMax, "reduceMax", Reduction(kAny)},
    {kReduceMean, "reduceMean", Reduction(kFloats)},
    {kReduceMin, "reduceMin", Reduction(kAny)},
    {kReduceProduct, "reduceProduct", Reduction(kSummable)},
    {kReduceSum, "reduceSum", Reduction(kSummable)},
    {kReduceSumSquare, "reduceSumSquare", Reduction(kSummable)},
    {kArgMin, "argMin", ArgMinMax()},
    {kArgMax, "argMax", ArgMinMax()},
    {kCumulativeSum, "cumulativeSum",
     Unary(kSummable, {Axis(), Flag("exclusive"), Flag("reversed")},
           InferAlongAxis, AtLeast(1))},

    // Data movement.
    {kConcat, "concat",
     {{{"inputs", kAny, AtLeast(1), "", Passing::kList}},
      {Axis()}, Output("inputs", AtLeast(1)), InferConcat}},
    {kExpand, "expand", Unary(kAny, {List("newShape")}, InferExpand)},
    {kReshape, "reshape", Unary(kAny, {List("newShape")}, InferReshape)},
    {kTile, "tile", Unary(kAny, {List("repetitions")}, InferTile)},
    {kPad, "pad",
     Unary(kAny, {List("beginningPadding"), List("endingPadding"),
                  Choice("mode", {"constant", "edge", "reflection"}),
                  Option("value", kNumber, Number(0))}, InferPad)},
    {kReverse, "reverse",
     Unary(kAny, {Derived("axes", kUnsignedList, "all axes")}, InferReverse)},
    {kSlice, "slice",
     Unary(kAny, {List("starts"), List("sizes"),
                  Derived("strides", kUnsignedList, "1 on each axis")},
           InferSlice)},
    {kTranspose, "transpose",
     Unary(kAny, {Derived("permutation", kUnsignedList, "the axes in reverse")},
           InferTranspose)},
    {kTriangular, "triangular",
     Unary(kAny, {Option("upper", kBool, true), Option("diagonal", kSigned, 0)},
           InferBroadcast, AtLeast(2))},
    {kSplit, "split",
     {{Input(kAny, AtLeast(1))},
      {Size({"splits", kUnsignedOrList}), AxisOption()},
      Outputs(AtLeast(1)), InferSplit}},

    // Indexing.
    {kGather, "gather",
     {{Input(kAny, AtLeast(1)), {"indices", kIndices}},
      {AxisOption()}, Output("input"), InferGather}},
    {kGatherElements, "gatherElements",
     {{Input(kAny, AtLeast(1)), indices},
      {AxisOption()}, Output("input", AtLeast(1)), InferGatherElements}},
    {kGatherND, "gatherND",
     {{Input(kAny, AtLeast(1)), indices}, {}, Output("input"), InferGatherND}},
    {kScatterElements, "scatterElements",
     {{Input(kAny, AtLeast(1)), indices, Like("input", "updates", AtLeast(1))},
      {AxisOption()}, Output("input", AtLeast(1)), InferScatterElements}},
    {kScatterND, "scatterND",
     {{Input(kAny, AtLeast(1)), indices, Like("input", "updates")},
      {}, Output("input", AtLeast(1)), InferScatterND}},

    // Recurrent networks.
    {kGru, "gru",
     {Recurrent(3, {Optional("bias", Rank(2)),
                    Optional("recurrentBias", Rank(2)),
                    Optional("initialHiddenState", Rank(3))}),
      {steps, hidden_size, reset_after, Flag("returnSequence"), Direction(),
       WithMore(gru_layout, {"n"}), WithMore(gru_activations, more_activations),
       parameters, clip},
      Outputs({3, 4}), InferRecurrent}},
    {kGruCell, "gruCell",
     {Recurrent(2, {Like("input", "hiddenState", Rank(2)),
                    Optional("bias", Rank(1)),
                    Optional("recurrentBias", Rank(1))}),
      {hidden_size, reset_after, gru_layout, gru_activations},
      Output("input", Rank(2)), InferRecurrent}},
    {kLstm, "lstm",
     {Recurrent(3, {Optional("bias", Rank(2)),
                    Optional("recurrentBias", Rank(2)),
                    Optional("peepholeWeight", Rank(2)),
                    Optional("initialHiddenState", Rank(3)),
                    Optional("initialCellState", Rank(3))}),
      {steps, hidden_size, Flag("returnSequence"), Direction(), lstm_layout,
       WithMore(lstm_activations, more_activations), parameters, clip,
       Extra("coupledGates", kBool, "false"),
       Extra("peepAtNewCell", kBool, "false"),
       Extra("returnCellSequence", kBool, "false")},
      Outputs({3, 4}), InferRecurrent}},
    {kLstmCell, "lstmCell",
     {Recurrent(2, {Like("input", "hiddenState", Rank(2)),
                    Like("input", "cellState", Rank(2)),
                    Optional("bias", Rank(1)),
                    Optional("recurrentBias", Rank(1)),
                    Optional("peepholeWeight", Rank(1))}),
      {hidden_size, lstm_layout, lstm_activations},
      Outputs(Rank(2)), InferRecurrent}},

    // Extensions: more normalizations, and their gradients.
    {kBatchNormalizationTraining, "batchNormalizationTraining",
     Training(1, {})},
    {kBatchNormalizationBackward, "batchNormalizationBackward",
     Backward(1, {Optional("gradScale", Rank(1)),
                  Optional("gradBias", Rank(1))},
              {}, {"all", "data", "weights"})},
    {kGroupNormalization, "groupNormalization",
     Extension({{Input(kFloats, AtLeast(2)), Optional("scale", Rank(1)),
                 Optional("bias", Rank(1)), Optional("mean", Rank(2)),
                 Optional("variance", Rank(2))},
                AroundAxis({groups}),
                Output("input", AtLeast(2)), InferGroupNormalization})},
    {kGroupNormalizationTraining, "groupNormalizationTraining",
     Training(2, {groups})},
    {kGroupNormalizationBackward, "groupNormalizationBackward",
     Backward(2, {}, {groups}, {"all", "data"})},
    {kLocalResponseNormalization, "localResponseNormalization",
     LocalResponse({Input(kFloats, AtLeast(2))}, "output")},
    {kLocalResponseNormalizationBackward, "localResponseNormalizationBackward",
     LocalResponse({{"gradOutput", kFloats, AtLeast(2)},
                    Like("gradOutput", "input", AtLeast(2))}, "gradInput")},
    {kReluBackward, "reluBackward",
     Extension({{{"gradOutput", kFloats}, Like("gradOutput", "output")},
                {}, Like("output", "gradInput"), InferReluBackward})},

    // An extension that turns sizes into values.
    {kRange, "range",
     Extension({{},
                {Size({"start", kLong}), Size({"count", kUnsigned}),
                 Option("step", kLong, 1)},
                {"output", {kInt64}, Rank(1)}, InferRange})},
  };
  // clang-format on
  std::ranges::sort(table, {}, &OpInfo::op);
  return table;
}

}  // namespace

absl::Span<const OpInfo> OpTable() { return MadeOnce<MakeTable>(); }

}  // namespace weldnn
