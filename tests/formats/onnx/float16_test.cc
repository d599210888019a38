// Where a float16 model rounds, and which types its tensors keep.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "graph/graph.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

// ONNX's numbers for element types.
constexpr int kFloat = 1;
constexpr int kUint8 = 2;
constexpr int kInt32 = 6;
constexpr int kHalf = 10;

// "x" is 300 and 600, and "square" is beyond float16. If not `fed`, all of it
// is evaluated at import.
std::string Squares(bool fed) {
  return (fed ? Input("i", "2", kHalf) : Numbers("i", kHalf, "2", "1,2")) +
         Numbers("k", kHalf, "", "300") + Call("x", "Mul", "i,k") +
         Call("square", "Mul", "x,x");
}

std::string OutputType(const std::string& graph) {
  const Graph loaded = Load(graph, 24).value();
  return loaded.values[loaded.outputs[0].value].type.ToString();
}

using OnnxFloat16Squares = testing::TestWithParam<bool>;

TEST_P(OnnxFloat16Squares, StayFloat32UntilTheOutput) {
  const std::string graph = Squares(GetParam());
  EXPECT_EQ(Result(graph + Call("y", "Sqrt", "square")), "[2] 300 600");
  EXPECT_EQ(OutputType(graph + Call("y", "Sqrt", "square")), "float16[2]");
  EXPECT_EQ(Result(graph + Call("y", "Identity", "square")), "[2] inf inf");
  EXPECT_EQ(Result(graph + Call("y", "Cast", "square", {"to=1"})),
            "[2] 90000 360000");
}

TEST_P(OnnxFloat16Squares, AreRoundedByACast) {
  const std::string graph = Squares(GetParam()) + Call("y", "Sqrt", "cast");
  EXPECT_EQ(Result(graph + Call("cast", "Cast", "square", {"to=10"})),
            "[2] inf inf");
  EXPECT_EQ(Result(graph + Call("cast", "CastLike", "square,x")),
            "[2] inf inf");
}

TEST_P(OnnxFloat16Squares, AreMovedWithoutRounding) {
  const std::string graph = Squares(GetParam()) + Call("y", "Sqrt", "moved") +
                            Numbers("nine", kHalf, "1", "9") +
                            Int64s("at", "1");
  EXPECT_EQ(Result(graph + Call("moved", "Concat", "nine,square", {"axis=0"})),
            "[3] 3 300 600");
  EXPECT_EQ(Result(graph + Call("moved", "ScatterElements", "square,at,nine")),
            "[2] 300 3");
  const std::string part = graph + Call("parts", "SplitToSequence", "square") +
                           Call("moved", "SequenceAt", "parts,at");
  EXPECT_EQ(Result(part), "[1] 600");
  EXPECT_EQ(OutputType(part), "float16[1]");
}

TEST_P(OnnxFloat16Squares, PassThroughFunctionsAndBranches) {
  const std::string function =
      "functions { name: 'Root' input: 'a' output: 'b' " +
      Call("b", "Sqrt", "a") + " }";
  EXPECT_EQ(Result(Squares(GetParam()) + Call("y", "Root", "square"), 20, {},
                   function),
            "[2] 300 600");
  const std::string choice = absl::StrCat(
      "node { op_type: 'If' input: 'c' output: 'z' attribute { name: ",
      "'then_branch' type: GRAPH g { ", Call("b", "Abs", "square"),
      " output { name: 'b' } } } }");
  EXPECT_EQ(Result(Squares(GetParam()) + Int64s("c", "1") + choice +
                   Call("y", "Sqrt", "z")),
            "[2] 300 600");
}

INSTANTIATE_TEST_SUITE_P(, OnnxFloat16Squares, testing::Bool());

TEST(OnnxFloat16, TwoMasksAddUpToAFiniteNumber) {
  EXPECT_EQ(Result(Input("x", "1", kHalf) +
                   Numbers("m", kHalf, "2", "-65504,-65504") +
                   Call("once", "Add", "x,m") + Call("twice", "Add", "once,m") +
                   Call("y", "Softmax", "twice")),
            "[2] 0.5 0.5");
}

TEST(OnnxFloat16, AScatterSumsInFloat32) {
  EXPECT_EQ(
      Result(Numbers("x", kHalf, "1", "2048") + Int64s("at", "0,0") +
             Numbers("ones", kHalf, "2", "1,1") +
             Call("y", "ScatterElements", "x,at,ones", {"reduction=add"})),
      "[1] 2050");
}

TEST(OnnxFloat16, KeepsASmallEpsilonAndALargeSum) {
  const std::string given = Numbers("x", kHalf, "1,1,2", "60000,60000") +
                            Numbers("mean", kHalf, "1", "60000") +
                            Numbers("one", kHalf, "1", "1") +
                            Numbers("zero", kHalf, "1", "0");
  EXPECT_EQ(Result(given + Call("y", "Mean", "x,x")), "[1,1,2] 60000 60000");
  EXPECT_EQ(Result(given + Call("y", "InstanceNormalization", "x,one,one",
                                {"epsilon=1.0e-9"})),
            "[1,1,2] 1 1");
  EXPECT_EQ(Result(given + Call("y", "BatchNormalization",
                                "x,one,one,mean,zero", {"epsilon=1.0e-9"})),
            "[1,1,2] 1 1");
}

TEST(OnnxFloat16, AMeanLossMayHaveALargeSum) {
  EXPECT_EQ(
      Result(Numbers("x", kHalf, "2,1", "-40000,-40000") + Int64s("t", "0,0") +
             Call("y", "NegativeLogLikelihoodLoss", "x,t")),
      "[] 40000");
}

TEST(OnnxFloat16, OutputsHaveTheTypesThatOnnxGivesThem) {
  const auto type = [](const std::string& call) {
    return OutputType(Input("i", "1,2", kHalf) + Call("h", "Neg", "i") +
                      Input("f", "1,2") + Numbers("pair", kFloat, "2", "0,1") +
                      Int64s("depth", "3") + call);
  };
  EXPECT_EQ(type(Call("y", "Pow", "h,f")), "float16[1,2]");
  EXPECT_EQ(type(Call("y", "Pow", "f,h")), "float32[1,2]");
  EXPECT_EQ(type(Call("y", "CastLike", "f,h")), "float16[1,2]");
  EXPECT_EQ(type(Call("y", "CastLike", "i,f")), "float32[1,2]");
  EXPECT_EQ(type(Call("y", "EyeLike", "h")), "float16[1,2]");
  EXPECT_EQ(type(Call("y", "EyeLike", "h", {"dtype=1"})), "float32[1,2]");
  EXPECT_EQ(type(Call("y", "OneHot", "h,depth,pair")), "float32[1,2,3]");
  EXPECT_EQ(type(Call("y", "RMSNormalization", "f,h")), "float16[1,2]");
  EXPECT_EQ(type(Call("n,y", "LayerNormalization", "h,h")), "float32[1,1]");
}

TEST(OnnxFloat16, ATableIsWidenedOnlyAfterItsRowsAreGathered) {
  const Graph graph =
      Load(Input("table", "1000,4", kHalf) + Int64s("rows", "5,7") +
           Call("picked", "Gather", "table,rows") + Call("y", "Exp", "picked"))
          .value();
  std::vector<std::string> types;
  types.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    types.push_back(graph.values[node.results[0]].type.ToString());
  }
  EXPECT_THAT(types, testing::ElementsAre("float16[2,4]", "float32[2,4]",
                                          "float32[2,4]", "float16[2,4]"));
}

TEST(OnnxFloat16, ACacheStaysFloat16) {
  const auto updated = [](const std::string& call, Op op) {
    const Graph graph =
        Load(Input("cache", "1,1,8,2", kHalf) + Input("i", "1,1,1,2", kHalf) +
                 Call("k", "Neg", "i") + call,
             24)
            .value();
    const Node& node = *std::ranges::find(graph.nodes, op, &Node::op);
    return graph.values[node.results[0]].type.ToString();
  };
  EXPECT_EQ(updated(Call("y", "Attention", "k,k,k,,cache,cache"), Op::kConcat),
            "float16[1,1,9,2]");
  EXPECT_EQ(
      updated(Call("y", "TensorScatter", "cache,k"), Op::kScatterElements),
      "float16[1,1,8,2]");
}

TEST(OnnxFloat16, DequantizingRoundsTheProductAndNotTheScale) {
  EXPECT_EQ(
      Result(Numbers("x", kInt32, "2", "1e8,-3e8") + Floats("s", "", "1e-8") +
                 Call("y", "DequantizeLinear", "x,s", {"output_dtype=10"}),
             23),
      "[2] 1 -3");
  const std::string wide =
      Numbers("x", kUint8, "1", "200") + Numbers("s", kHalf, "", "1000") +
      Call("y", "DequantizeLinear", "x,s", {"output_dtype=1"});
  EXPECT_EQ(Result(wide, 23), "[1] 200000");
}

TEST(OnnxFloat16, TinyScalesMultiplyWithoutUnderflow) {
  // 128 * 128 * 2^-13 * 2^-13 / 2^-16, where 2^-26 is 0 in float16.
  EXPECT_EQ(Result(Numbers("x", kUint8, "1,1", "128") +
                       Numbers("s", kHalf, "", "1.220703125e-4") +
                       Numbers("t", kHalf, "", "1.52587890625e-5") +
                       Numbers("z", kUint8, "", "0") +
                       Call("y", "QLinearMatMul", "x,s,z,x,s,z,t,z"),
                   21),
            "[1,1] 16");
}

TEST(OnnxFloat16, QuantizingDividesInTheScalesTypeUnlessToldOtherwise) {
  // The first quotient is 200.52, which float16 holds as the tie 200.5.
  const auto quantize = [](const std::string& precision) {
    return Result(Numbers("x", kHalf, "4", "20.05,1,20,40") +
                      Numbers("s", kHalf, "2", "0.1,2") +
                      Call("y", "QuantizeLinear", "x,s",
                           {"axis=0", "block_size=2", precision}),
                  23);
  };
  EXPECT_EQ(quantize("precision=0"), "[4] 200 10 10 20");
  EXPECT_EQ(quantize("precision=1"), "[4] 201 10 10 20");
}

}  // namespace
}  // namespace weldnn
