// Small models that ask for much work.

#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "graph/graph.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

constexpr char kTooMuch[] = "expand to more than the limit of";

std::string Repeat(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

// Calls a function of `body`, from "a" to "b", 2^30 times.
std::string CallOften(const std::string& body) {
  const auto function = [](int level, const std::string& nodes) {
    return absl::StrCat("functions { name: 'F", level,
                        "' input: 'a' output: 'b' ", nodes, "}");
  };
  std::string functions = function(0, body);
  for (int level = 1; level <= 30; ++level) {
    const std::string inner = absl::StrCat("F", level - 1);
    functions += function(level, Call("t", inner, "a") + Call("b", inner, "t"));
  }
  return Result(Input("x", "2") + Call("y", "F30", "x"), 20, {}, functions);
}

TEST(OnnxLimits, TablesAreNeverGigabytes) {
  EXPECT_EQ(Result(Input("x", "2") + Int64s("s", "2000000000") +
                   Call("y", "Resize", "x,,,s")),
            "Resize [y]: a size above 16777216 is not supported");
  const std::string limit = Int64s("limit", "2000000000") + Int64s("one", "1");
  EXPECT_EQ(
      Result(limit + Call("y", "Range", "one,limit,one")),
      "Range [y]: a result of more than 16777216 elements is not supported");
  const Graph graph =
      Load(limit + Input("x", "2") + Call("y", "OneHot", "one,limit,x"))
          .value();
  for (const Value& value : graph.values) {
    if (value.constant) EXPECT_LT(value.constant->size(), 100);
  }
}

TEST(OnnxLimits, TablesCountBeforeTheyAreMade) {
  EXPECT_THAT(Result(Input("x", "2") + Int64s("s", "16777216") +
                     Call("y", "Resize", "x,,,s", {"mode=cubic"})),
              HasSubstr(kTooMuch));
  // Its zero points would be as many as its scales.
  EXPECT_THAT(Result(Input("x", "100000,100000") +
                         Call("y", "QuantizeLinear", "x,x", {"block_size=1"}),
                     21),
              HasSubstr(kTooMuch));
}

TEST(OnnxLimits, EachCallOfAFunctionCountsAllOfIt) {
  const std::string unused = Call(std::string(100000, 'u'), "Neg", "a");
  EXPECT_THAT(CallOften(unused + Call("b", "Identity", "a")),
              HasSubstr(kTooMuch));
}

TEST(OnnxLimits, ListsAreShort) {
  const std::string x = Input("x", "2") + Int64s("one", "1");
  const auto unsqueeze = [&](const std::string& end) {
    return Result(x + Int64s("end", end) +
                  Call("axes", "Range", "one,end,one") +
                  Call("y", "Unsqueeze", "x,axes"));
  };
  EXPECT_THAT(unsqueeze("65538"),
              EndsWith("65537 numbers, but the limit is 65536"));
  EXPECT_THAT(unsqueeze("65537"), EndsWith("65536 axes, but the limit is 8"));
  EXPECT_THAT(Result(x + Call("y", "Einsum", "x" + Repeat(",x", 64))),
              HasSubstr("more than 64 inputs"));
  EXPECT_EQ(Result(Input("y", "n" + Repeat(",n", 8))),
            "input 'y': has rank 9, but the limit is 8");
}

TEST(OnnxLimits, ALongLabelIsCutBetweenCharacters) {
  const Graph graph =
      Load(Input("x", "2") +
           "node { op_type: 'Neg' input: 'x' output: 'y' name: 'a" +
           Repeat("é", 200) + "' }")
          .value();
  EXPECT_EQ(graph.nodes.at(0).label, "a" + Repeat("é", 127) + "...");
}

TEST(OnnxLimits, APoolOfConstantsIsLeftToTheCompiler) {
  const Graph graph =
      Load(Floats("x", "1,1,1", "1") +
           Call("y", "MaxPool", "x",
                {"kernel_shape=[2000000001]", "pads=[1000000000,1000000000]"}))
          .value();
  EXPECT_EQ(graph.nodes.at(0).op, Op::kMaxPool2d);
}

TEST(OnnxLimits, AMillionStepsAreOneOperator) {
  const std::string layer =
      Input("x", "1000000,1,1") + Floats("w", "1,4,1", "1,1,1,1");
  EXPECT_LT(Load(layer + Call("y", "LSTM", "x,w,w")).value().nodes.size(), 10);
  const std::string clipped = Call("y", "LSTM", "x,w,w", {"clip=1.0"});
  EXPECT_LT(Load(layer + clipped).value().nodes.size(), 10);
}

TEST(OnnxLimits, BranchesNestThirtyDeep) {
  const auto nested = [](int depth) {
    return Result(
        Input("x", "1") + Int64s("c", "1") +
        Repeat("node { op_type: 'If' input: 'c' output: 'y' attribute { name: "
               "'then_branch' type: GRAPH g { output { name: 'y' } ",
               depth) +
        Call("y", "Neg", "x") + Repeat("}}}", depth));
  };
  EXPECT_EQ(nested(30), "[1] -1");
  EXPECT_THAT(nested(40), EndsWith("nest deeper than the limit of 30"));
}

}  // namespace
}  // namespace weldnn
