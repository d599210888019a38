// What ONNX's own node tests leave out: old opsets, corners, and refusals.

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

// One operator on an input "x", and on what `rest` defines.
std::string Apply(const std::string& dims, const std::string& op,
                  const std::string& inputs,
                  const std::vector<std::string>& attributes,
                  const std::string& rest = "", int opset = 20) {
  return Result(Input("x", dims) + rest + Call("y", op, inputs, attributes),
                opset);
}

TEST(OnnxPool, CeilModeDropsAWindowThatStartsInTheFarPadding) {
  EXPECT_EQ(
      Apply("1,1,5", "MaxPool", "x",
            {"kernel_shape=[2]", "strides=[2]", "pads=[1,1]", "ceil_mode=1"}),
      "[1,1,3] 1 3 5");
}

TEST(OnnxPool, CeilModeRoundsEachAxisByItself) {
  EXPECT_EQ(Apply("1,1,3,3", "MaxPool", "x",
                  {"kernel_shape=[2,2]", "strides=[2,2]", "pads=[1,0,1,0]",
                   "ceil_mode=1"}),
            "[1,1,2,2] 2 3 8 9");
}

TEST(OnnxPool, TheMaximumOfNothingButPaddingIsTheLowestValue) {
  EXPECT_EQ(Apply("1,1,2", "MaxPool", "x", {"kernel_shape=[2]", "pads=[0,2]"}),
            "[1,1,3] 2 2 -inf");
  EXPECT_EQ(Apply("1,1,1", "MaxPool", "x",
                  {"kernel_shape=[2]", "dilations=[2]", "pads=[1,1]"}),
            "[1,1,1] -inf");
}

TEST(OnnxPool, CountsPaddingOnBothSidesButNoOverhang) {
  const auto average = [](const std::string& count) {
    return Apply("1,1,4", "AveragePool", "x",
                 {"kernel_shape=[3]", "strides=[2]", "pads=[1,1]",
                  "ceil_mode=1", "count_include_pad=" + count});
  };
  EXPECT_EQ(average("1"), "[1,1,3] 1 3 2");
  EXPECT_EQ(average("0"), "[1,1,3] 1.5 3 4");
}

TEST(OnnxPool, GivesIndicesWhenTheyAreUsed) {
  const std::string x = Input("x", "1,1,2");
  EXPECT_EQ(Result(x + Call("y,i", "MaxPool", "x", {"kernel_shape=[2]"})),
            "[1,1,1] 2");
  EXPECT_EQ(Result(x + Call("m,y", "MaxPool", "x", {"kernel_shape=[2]"})),
            "[1,1,1] 1");
}

TEST(OnnxConv, AutoPadUsesTheDilatedKernelAndTheSideAskedFor) {
  const auto conv = [](const std::string& side) {
    return Apply("1,1,4", "Conv", "x,w", {"dilations=[3]", "auto_pad=" + side},
                 Floats("w", "1,1,2", "1,10"));
  };
  EXPECT_EQ(conv("SAME_UPPER"), "[1,1,4] 30 41 2 3");
  EXPECT_EQ(conv("SAME_LOWER"), "[1,1,4] 20 30 41 2");
  EXPECT_EQ(conv("VALID"), "[1,1,1] 41");
}

TEST(OnnxConv, TransposedAutoPadCropsTheSideAskedFor) {
  const auto conv = [](const std::string& side) {
    return Apply("1,1,2", "ConvTranspose", "x,w",
                 {"strides=[2]", "auto_pad=" + side},
                 Floats("w", "1,1,3", "1,10,100"));
  };
  EXPECT_EQ(conv("VALID"), "[1,1,5] 1 10 102 20 200");
  EXPECT_EQ(conv("SAME_UPPER"), "[1,1,4] 1 10 102 20");
  EXPECT_EQ(conv("SAME_LOWER"), "[1,1,4] 10 102 20 200");
}

TEST(OnnxConv, TakesVolumesInGroups) {
  EXPECT_EQ(Apply("1,2,3,1,2", "Conv", "x,w",
                  {"group=2", "pads=[1,0,0,0,0,0]", "strides=[2,1,1]"},
                  Floats("w", "2,1,2,1,1", "1,10,100,1000")),
            "[1,2,2,1,2] 10 20 53 64 7000 8000 11900 13000");
}

TEST(OnnxConv, RefusesBadAttributes) {
  const std::string w = Floats("w", "1,1,1,1", "1");
  EXPECT_EQ(Apply("1,1,2,2", "Conv", "x,w", {"strides=[0,1]"}, w),
            "Conv [y]: strides is [0,1], but must be 2 numbers from 1 to "
            "2147483647");
  EXPECT_EQ(Apply("1,1,2,2", "Conv", "x,w", {"kernel_shape=[2,2]"}, w),
            "Conv [y]: kernel_shape is [2,2], but the filter is [1,1,1,1]");
  EXPECT_EQ(Apply("1,1,2,2", "Conv", "x,w", {"group=1.5"}, w),
            "Conv [y]: attribute group is of the wrong kind");
  EXPECT_EQ(Apply("1,1,2,2", "Conv", "x,w", {"activation=Relu"}, w),
            "Conv [y]: attribute activation at opset 20 is not supported");
  EXPECT_EQ(Apply("1,1,2,2", "Conv", "x", {}), "Conv [y]: input 1 is missing");
}

TEST(OnnxOpset, SoftmaxFlattensBeforeOpset13) {
  const std::string graph =
      Floats("x", "1,2,2", "0,0,0,0") + Call("y", "Softmax", "x", {"axis=1"});
  EXPECT_EQ(Result(graph, 12), "[1,2,2] 0.25 0.25 0.25 0.25");
  EXPECT_EQ(Result(graph, 13), "[1,2,2] 0.5 0.5 0.5 0.5");
}

TEST(OnnxOpset, ReadsAttributesThatLaterBecameInputs) {
  EXPECT_EQ(Apply("3", "Clip", "x", {"min=1.5", "max=2.5"}, "", 7),
            "[3] 1.5 2 2.5");
  EXPECT_EQ(Apply("2", "Pad", "x", {"pads=[1,0]", "value=7.0"}, "", 10),
            "[3] 7 1 2");
  EXPECT_EQ(Apply("4", "Slice", "x", {"starts=[1]", "ends=[-1]"}, "", 9),
            "[2] 2 3");
  EXPECT_EQ(Apply("1,2,1", "Squeeze", "x", {"axes=[-1]"}, "", 12), "[1,2] 1 2");
  EXPECT_EQ(Apply("2", "Unsqueeze", "x", {"axes=[2,0]"}, "", 12),
            "[1,2,1] 1 2");
  EXPECT_EQ(Apply("2,2", "ReduceSum", "x", {"axes=[0]"}, "", 12), "[1,2] 4 6");
  EXPECT_EQ(Apply("2,2", "ReduceMax", "x", {"axes=[1]"}, "", 17), "[2,1] 2 4");
  EXPECT_EQ(
      Result(Input("x", "3") + Call("a,y", "Split", "x", {"split=[1,2]"}), 12),
      "[2] 2 3");
  EXPECT_EQ(Apply("2", "Upsample", "x,s", {}, Floats("s", "1", "2"), 9),
            "[4] 1 1 2 2");
}

TEST(OnnxOpset, UpsampleHadItsScalesAsAnAttribute) {
  EXPECT_EQ(Result(Input("x", "2") + R"(
      node { op_type: 'Upsample' input: 'x' output: 'y'
             attribute { name: 'mode' type: STRING s: 'linear' }
             attribute { name: 'scales' type: FLOATS floats: 2 } })",
                   7),
            "[4] 1 1.5 2 2");
}

TEST(OnnxOpset, AnAttentionMaskOfOneKeyBroadcastsOnlyAtOpset23) {
  const auto attend = [](int opset) {
    return Apply("1,1,2,1", "Attention", "q,x,x,mask", {},
                 Floats("q", "1,1,1,1", "0") + Floats("mask", "1,1", "0"),
                 opset);
  };
  EXPECT_EQ(attend(23), "[1,1,1,1] 1.5");
  EXPECT_EQ(attend(24),
            "Attention [y]: a mask of one key, for 2 keys, is not supported");
}

TEST(OnnxOpset, RefusesAnAttributeOfAnEarlierOpset) {
  EXPECT_EQ(Apply("2,2", "ReduceSum", "x", {"axes=[0]"}, "", 13),
            "ReduceSum [y]: attribute axes at opset 13 is not supported");
}

TEST(OnnxSlice, TakesNegativeStepsAndExtremeBounds) {
  const std::string max = "9223372036854775807";
  const std::string min = "-9223372036854775808";
  const auto slice = [](const std::string& start, const std::string& end,
                        const std::string& step) {
    return Apply("6", "Slice", "x,s,e,,t", {},
                 Int64s("s", start) + Int64s("e", end) + Int64s("t", step));
  };
  EXPECT_EQ(slice("-5", max, "2"), "[3] 2 4 6");
  EXPECT_EQ(slice(max, min, "-4"), "[2] 6 2");
  EXPECT_EQ(slice("-1", min, "-1"), "[6] 6 5 4 3 2 1");
  EXPECT_EQ(slice("3", min, min), "[1] 4");
  EXPECT_EQ(slice("0", "6", "0"), "Slice [y]: a step must not be 0");
}

TEST(OnnxPad, CropsByNegativeAmounts) {
  EXPECT_EQ(Apply("3", "Pad", "x,p", {}, Int64s("p", "-1,2")), "[4] 2 3 0 0");
  EXPECT_EQ(Apply("3", "Pad", "x,p", {"mode=wrap"}, Int64s("p", "1,1")),
            "[5] 3 1 2 3 1");
}

TEST(OnnxClip, TakesEitherBoundAloneAndBoundsFromInputs) {
  const std::string two = Floats("b", "", "2");
  EXPECT_EQ(Apply("3", "Clip", "x,,b", {}, two), "[3] 1 2 2");
  EXPECT_EQ(Apply("3", "Clip", "x,b", {}, two), "[3] 2 2 3");
  EXPECT_EQ(Apply("3", "Clip", "x,b,one", {}, two + Input("one", "")),
            "[3] 1 1 1");
}

TEST(OnnxGather, RefusesAConstantIndexOutOfRange) {
  EXPECT_EQ(Apply("3", "Gather", "x,i", {}, Int64s("i", "-3,2")), "[2] 1 3");
  EXPECT_EQ(Apply("3", "Gather", "x,i", {}, Int64s("i", "3")),
            "Gather [y]: index 3 is out of range for size 3");
}

TEST(OnnxReshape, RefusesShapesThatDoNotFit) {
  for (const std::string shape :
       {"4,-1", "-1,-1", "0,0,0", "-2,-3", "4294967296,4294967296"}) {
    EXPECT_EQ(Apply("2,3", "Reshape", "x,s", {}, Int64s("s", shape)),
              "Reshape [y]: cannot reshape [2,3] to [" + shape + "]");
  }
}

TEST(OnnxBatchNormalization, UsesTheInputsStatisticsInTrainingMode) {
  const std::string parameters =
      Floats("scale", "2", "1,2") + Floats("zero", "2", "0,0");
  EXPECT_EQ(Apply("1,2,2", "BatchNormalization", "x,scale,zero,zero,zero",
                  {"training_mode=1", "epsilon=0.0"}, parameters),
            "[1,2,2] -1 1 -2 2");
}

TEST(OnnxSequence, SplitsIntoChunks) {
  EXPECT_EQ(Result(Input("x", "5") + Int64s("last", "-1") +
                   Call("two", "Constant", "", {"value_int=2"}) +
                   Call("parts", "SplitToSequence", "x,two") +
                   Call("y", "SequenceAt", "parts,last")),
            "[1] 5");
  EXPECT_EQ(Result(Input("x", "5") + Call("parts", "SplitToSequence", "x") +
                   Call("y", "Shape", "parts")),
            "Shape [y]: input 'parts' is a sequence, but must be a tensor");
}

TEST(OnnxEmptyTensor, PassesThroughArithmeticButIsNoOutput) {
  const std::string empty = Int64s("one", "1") +
                            Call("empty", "Slice", "x,one,one") +
                            Call("relu", "Relu", "empty");
  EXPECT_EQ(Apply("2", "Concat", "x,relu,x", {"axis=0"}, empty), "[4] 1 2 1 2");
  EXPECT_EQ(Apply("2", "Relu", "empty", {}, empty),
            "output 'y': the empty tensor float32[0] is not supported");
}

TEST(OnnxDivision, TruncatesAndDoesNotTrapWhenFolded) {
  const std::string operands =
      Int64s("a", "-7,7,9007199254740993,-9223372036854775808") +
      Int64s("b", "2,-2,1,-1") +
      Int64s("expected", "-3,-3,9007199254740993,-9223372036854775808");
  EXPECT_EQ(Result(operands + Call("q", "Div", "a,b") +
                   Call("y", "Equal", "q,expected")),
            "[4] 1 1 1 1");
  EXPECT_EQ(Result(operands + Call("y", "Mod", "a,b")), "[4] 1 -1 0 0");
  EXPECT_TRUE(Load(Int64s("zero", "0") + Call("y", "Div", "zero,zero")).ok());
}

TEST(OnnxResize, HonoursCoordinateModes) {
  const auto resize = [](const std::string& mode) {
    return Apply("2", "Resize", "x,,s",
                 {"mode=linear", "coordinate_transformation_mode=" + mode},
                 Floats("s", "1", "2"));
  };
  EXPECT_EQ(resize("half_pixel"), "[4] 1 1.25 1.75 2");
  EXPECT_EQ(resize("asymmetric"), "[4] 1 1.5 2 2");
  EXPECT_EQ(resize("align_corners"), "[4] 1 1.33333 1.66667 2");
}

TEST(OnnxResize, DividesByAScaleInFloat32) {
  EXPECT_EQ(
      Apply("10", "Resize", "x,,s",
            {"coordinate_transformation_mode=asymmetric", "nearest_mode=floor"},
            Floats("s", "1", "0.6")),
      "[6] 1 2 4 6 7 9");
}

TEST(OnnxRange, IsExactBeyondDoubles) {
  EXPECT_EQ(Result(Int64s("start", "9007199254740993") +
                   Int64s("limit", "9007199254740996") + Int64s("one", "1") +
                   Call("range", "Range", "start,limit,one") +
                   Call("y", "Sub", "range,start")),
            "[3] 0 1 2");
}

TEST(OnnxRange, CountsLargeStepsExactly) {
  const auto count = [](const std::string& limit, const std::string& step) {
    return Result(Int64s("start", "0") + Int64s("limit", limit) +
                  Int64s("step", step) +
                  Call("range", "Range", "start,limit,step") +
                  Call("y", "Size", "range"));
  };
  EXPECT_EQ(count("1152921504606846976", "576460752303423488"), "[] 2");
  EXPECT_EQ(count("1152921504606846977", "576460752303423488"), "[] 3");
  EXPECT_EQ(count("-1152921504606846977", "-576460752303423488"), "[] 3");
  EXPECT_EQ(count("-1", "5"), "[] 0");
}

TEST(OnnxCastLike, KeepsAConstantKnown) {
  EXPECT_EQ(Apply("2", "Pad", "x,p,value", {},
                  Int64s("p", "0,1") + Int64s("seven", "7") +
                      Call("value", "CastLike", "seven,x")),
            "[3] 1 2 7");
}

TEST(OnnxResize, ASymmetricPositionThatIsWholeIsNotRoundedDown) {
  // The positions are 0, 2/3, 4/3, 2 and so on to 8.
  EXPECT_EQ(Apply("9", "Resize", "x,,s",
                  {"coordinate_transformation_mode=half_pixel_symmetric",
                   "nearest_mode=floor"},
                  Floats("s", "1", "1.5")),
            "[13] 1 1 2 3 3 4 5 5 6 7 7 8 9");
}

TEST(OnnxResize, APositionOnTheEdgeIsNotExtrapolated) {
  // The positions are -0.4, 0, 0.4 and so on to 2.
  EXPECT_EQ(Apply("3", "Resize", "x,roi,,size",
                  {"coordinate_transformation_mode=tf_crop_and_resize"},
                  Floats("roi", "2", "-0.2,1") + Int64s("size", "7")),
            "[7] 0 1 1 2 2 3 3");
}

TEST(OnnxBool, IsToldFromUint8) {
  // "b" is 1 and 1, and adding it to itself tells what it is.
  const auto doubled = [](const std::string& b) {
    return Result(Input("x", "2") + Int64s("at", "0,1") + b +
                  Call("y", "ScatterElements", "b,at,b", {"reduction=add"}));
  };
  const std::string bytes = Numbers("u", 2, "2", "1,1");
  const std::string bools = Call("t", "Equal", "x,x");
  EXPECT_EQ(doubled(bools + Call("b", "Transpose", "t")), "[2] 1 1");
  EXPECT_EQ(doubled(bytes + Call("b", "Equal", "u,u")), "[2] 1 1");
  EXPECT_EQ(
      doubled(
          "initializer { name: 'b' data_type: 9 dims: 2 int32_data: [1, 1] }"),
      "[2] 1 1");
  EXPECT_EQ(
      doubled(Input("c", "1", 9) + Call("b", "Concat", "c,c", {"axis=0"})),
      "[2] 1 1");
  EXPECT_EQ(doubled(bools + Call("b", "CastLike", "x,t")), "[2] 1 1");
  EXPECT_EQ(doubled(bools + Call("b", "Cast", "t", {"to=2"})), "[2] 2 2");
  EXPECT_EQ(doubled(bools + bytes + Call("b", "CastLike", "t,u")), "[2] 2 2");
  EXPECT_EQ(doubled(bools + bytes + Call("b", "Where", "t,u,u")), "[2] 2 2");
}

TEST(OnnxClip, ABoundThatIsLeftOutIsTheLargestNumber) {
  const std::string given =
      Floats("x", "3", "-inf,nan,inf") + Floats("zero", "", "0");
  EXPECT_EQ(Result(given + Call("y", "Clip", "x,zero")),
            "[3] 0 nan 3.40282e+38");
  EXPECT_EQ(Result(given + Call("y", "Clip", "x", {"max=6.0"}), 10),
            "[3] -3.40282e+38 nan 6");
}

TEST(OnnxSign, KeepsNaN) {
  EXPECT_EQ(Result(Floats("x", "4", "-inf,0,nan,3") + Call("y", "Sign", "x")),
            "[4] -1 0 nan 1");
}

TEST(OnnxGemm, ABetaOfZeroLeavesCOut) {
  const std::string rest =
      Floats("b", "1,2", "3,4") + Floats("c", "2", "nan,inf");
  EXPECT_EQ(Apply("1,1", "Gemm", "x,b,c", {"beta=0.0"}, rest), "[1,2] 3 4");
  EXPECT_EQ(Apply("1,1", "Gemm", "x,b,c", {"beta=0.5"}, rest), "[1,2] nan inf");
}

TEST(OnnxQuantization, ZerosHaveADynamicScaleOfOne) {
  const auto output = [](const std::string& outputs) {
    return Result(Floats("x", "2", "0,0") +
                  Call(outputs, "DynamicQuantizeLinear", "x"));
  };
  EXPECT_EQ(output("y,s,z"), "[2] 0 0");
  EXPECT_EQ(output("q,y,z"), "[] 1");
  EXPECT_EQ(output("q,s,y"), "[] 0");
}

TEST(OnnxEmptyTensor, BroadcastsWithNoSizeButOne) {
  EXPECT_EQ(Apply("2", "Add", "x,none", {}, Input("none", "0")),
            "Add [y]: [2] does not broadcast with an empty tensor");
  EXPECT_EQ(Apply("0,2", "Add", "x,none", {}, Input("none", "0")),
            "Add [y]: [0,2] does not broadcast with an empty tensor");
  EXPECT_EQ(Apply("1", "Add", "x,none", {}, Input("none", "0")),
            "output 'y': the empty tensor float32[0] is not supported");
}

TEST(OnnxEmptyTensor, HasItsOwnShapeInErrors) {
  EXPECT_EQ(Apply("0,3", "Add", "x,none", {}, Input("none", "0,4")),
            "Add [y]: float32[0,3] and float32[0,4] do not broadcast");
  EXPECT_EQ(Apply("0", "Add", "x,none", {}, Input("none", "0", 6)),
            "Add [y]: does not take the data types of float32[0] and int32[0]");
}

TEST(OnnxEmptyTensor, IsNoResultOfExpandingALongerAxis) {
  EXPECT_EQ(Apply("3", "Expand", "x,s", {}, Int64s("s", "0")),
            "Expand [y]: [3] does not broadcast with [0]");
  EXPECT_EQ(Apply("0,2", "Expand", "x,s", {}, Int64s("s", "0,3")),
            "Expand [y]: [0,2] does not broadcast with [0,3]");
}

TEST(OnnxEmptyTensor, HasAnEmptyDropoutMask) {
  EXPECT_EQ(Result(Input("x", "0,2") + Call("kept,mask", "Dropout", "x") +
                   Call("y", "Shape", "mask")),
            "[2] 0 2");
}

TEST(OnnxEmptyTensor, CannotLoseItsEmptyAxis) {
  EXPECT_EQ(Apply("3,0", "Transpose", "x", {"perm=[0]"}),
            "Transpose [y]: an empty tensor cannot become float32[3]");
}

TEST(OnnxBitwise, TakesNegativeNumbers) {
  const std::string operands = Int64s("a", "-6,5,-1") + Int64s("b", "-3");
  EXPECT_EQ(Result(operands + Call("y", "BitwiseAnd", "a,b")), "[3] -8 5 -3");
  EXPECT_EQ(Result(operands + Call("y", "BitwiseXor", "a,b")), "[3] 7 -8 2");
}

TEST(OnnxTopK, RanksNaNFirstAndTiesInOrder) {
  const std::string given =
      Floats("x", "5", "-inf,2,nan,2,-inf") + Int64s("k", "5");
  EXPECT_EQ(Result(given + Call("v,y", "TopK", "x,k")), "[5] 2 1 3 0 4");
  EXPECT_EQ(Result(given + Call("v,y", "TopK", "x,k", {"largest=0"})),
            "[5] 0 4 1 3 2");
  EXPECT_EQ(Result(given + Call("v,y", "TopK", "x", {"k=2"}), 9), "[2] 2 1");
}

TEST(OnnxTopK, ALongAxisKeepsThatOrderThroughItsTournament) {
  std::vector<std::string> values(3001, "1");
  values[2999] = values[7] = "2";
  values[3000] = "nan";
  values[1500] = values[40] = "-inf";
  const std::string given =
      Floats("x", "3001", absl::StrJoin(values, ",")) + Int64s("k", "5");
  EXPECT_EQ(Result(given + Call("v,y", "TopK", "x,k")), "[5] 3000 7 2999 0 1");
  EXPECT_EQ(Result(given + Call("v,y", "TopK", "x,k", {"largest=0"})),
            "[5] 40 1500 0 1 2");
}

// ONNX's own cases are all of doubles.
TEST(OnnxEinsum, ContractsTransposesAndTakesDiagonals) {
  const auto einsum = [](const std::string& equation,
                         const std::string& inputs) {
    return Apply("2,2", "Einsum", inputs, {"equation=" + equation},
                 Floats("v", "2", "1,10"));
  };
  EXPECT_EQ(einsum("ij,jk->ki", "x,x"), "[2,2] 7 15 10 22");
  EXPECT_EQ(einsum("bi,bi->b", "x,x"), "[2] 5 25");
  EXPECT_EQ(einsum("...j,j", "x,v"), "[2] 21 43");
  EXPECT_EQ(einsum("i,j", "v,v"), "[2,2] 1 10 10 100");
  EXPECT_EQ(einsum("i,ij,j->", "v,x,v"), "[] 451");
  EXPECT_EQ(einsum("ji", "x"), "[2,2] 1 3 2 4");
  EXPECT_EQ(einsum("ii->i", "x"), "[2] 1 4");
  EXPECT_EQ(einsum("ijk", "x"),
            "Einsum [y]: the equation does not fit the inputs");
}

TEST(OnnxQuantization, IntegerProductsAreExactBeyondFloat32) {
  EXPECT_EQ(Result(Int64s("shape", "2001") + Int64s("byte", "255") +
                   Int64s("expected", "130115025") +
                   Call("wide", "Expand", "byte,shape") +
                   Call("a", "Cast", "wide", {"to=2"}) +
                   Call("dot", "MatMulInteger", "a,a") +
                   Call("sum", "Cast", "dot", {"to=7"}) +
                   Call("y", "Sub", "sum,expected")),
            "[1] 0");
}

TEST(OnnxQuantization, DequantizesAnInt32BiasByChannel) {
  EXPECT_EQ(Result(Floats("s", "2", "0.5,2") +
                   Call("y", "DequantizeLinear", "b,s", {"axis=0"}) +
                   "initializer { name: 'b' data_type: 6 dims: 2 int32_data: "
                   "[-70000, 3] }"),
            "[2] -35000 6");
}

TEST(OnnxQuantization, MatMulNBitsUnpacksBlocksAndZeroPoints) {
  const auto product = [](const std::string& inputs) {
    std::string call =
        Call("y", "MatMulNBits", inputs, {"K=3", "N=2", "block_size=4"});
    call.insert(call.find("op_type"), "domain: 'com.microsoft' ");
    return Result(Input("x", "1,3") + Floats("s", "2", "1,10") + call + R"(
        initializer { name: 'w' data_type: 2 dims: [2, 1, 2]
                      int32_data: [0x21, 0xf3, 0x98, 0xfa] }
        initializer { name: 'z' data_type: 2 dims: 2 int32_data: [1, 9] })");
  };
  EXPECT_EQ(product("x,w,s"), "[1,2] -34 80");
  EXPECT_EQ(product("x,w,s,z"), "[1,2] 8 20");
}

}  // namespace
}  // namespace weldnn
