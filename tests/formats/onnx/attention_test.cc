// Attention as ONNX has corrected it since the node tests of onnx 1.21.

#include <algorithm>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "graph/graph.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

constexpr int kBool = 9;

// Two queries and four keys whose scores are all 0, so each result is the mean
// of the values that its query sees, of 1, 2, 3 and 4.
std::string Even(const std::string& options, const std::string& given,
                 const std::vector<std::string>& attributes = {},
                 const std::string& outputs = "y") {
  return Floats("q", "1,1,2,1", "0,0") + Input("v", "1,1,4,1") + given +
         Call(outputs, "Attention", "q,v,v" + options, attributes);
}

std::string Mean(const std::string& options, const std::string& given,
                 const std::vector<std::string>& attributes = {}) {
  return Result(Even(options, given, attributes), 24);
}

TEST(OnnxAttention, TheCausalMaskEndsAtTheLastValidKey) {
  const auto causal = [](const std::string& valid) {
    return Mean(",,,,n", Int64s("n", valid), {"is_causal=1"});
  };
  EXPECT_EQ(causal("4"), "[1,1,2,1] 2 2.5");
  EXPECT_EQ(causal("2"), "[1,1,2,1] 1 1.5");
  EXPECT_EQ(causal("1"), "[1,1,2,1] 0 1");
  EXPECT_EQ(Mean("", "", {"is_causal=1"}), "[1,1,2,1] 1 1.5");
}

TEST(OnnxAttention, EachRowOfABatchHasItsOwnValidKeys) {
  // The counts are fed, as 1 and 2.
  EXPECT_EQ(Result(Floats("q", "2,1,2,1", "0,0,0,0") + Input("v", "2,1,2,1") +
                       Input("n", "2", 7) +
                       Call("y", "Attention", "q,v,v,,,,n", {"is_causal=1"}),
                   24),
            "[2,1,2,1] 0 1 3 3.5");
}

TEST(OnnxAttention, RefusesCountsOfValidKeysForAnotherBatch) {
  EXPECT_THAT(Mean(",,,,n", Int64s("n", "1,2")), testing::HasSubstr("reshape"));
}

TEST(OnnxAttention, AQueryThatSeesNoKeyGivesZeros) {
  EXPECT_EQ(Mean(",m", Numbers("m", kBool, "2,4", "0,0,0,0,0,1,1,0")),
            "[1,1,2,1] 0 2.5");
  EXPECT_EQ(Mean(",m", Floats("m", "2,2", "0,0,-inf,-inf")), "[1,1,2,1] 1.5 0");
  EXPECT_EQ(Mean(",,,,n", Int64s("n", "0")), "[1,1,2,1] 0 0");
  // Neither of two hides every key by itself.
  const std::string late = Numbers("m", kBool, "4", "0,1,1,1");
  EXPECT_EQ(Mean(",m", late, {"is_causal=1"}), "[1,1,2,1] 0 2");
  EXPECT_EQ(Mean(",m,,,n", late + Int64s("n", "1")), "[1,1,2,1] 0 0");
  EXPECT_EQ(Result(Even(",m", late, {"is_causal=1", "qk_matmul_output_mode=3"},
                        "a,,,y"),
                   24),
            "[1,1,2,4] 0 0 0 0 0 1 0 0");
}

TEST(OnnxAttention, AFiniteMaskHidesNoRow) {
  EXPECT_EQ(Mean(",m", Floats("m", "4", "-1e30,-1e30,-1e30,-1e30")),
            "[1,1,2,1] 2.5 2.5");
  // Of uint8, it is added like any other number.
  EXPECT_EQ(Mean(",m", Numbers("m", 2, "4", "0,0,0,0")), "[1,1,2,1] 2.5 2.5");
}

TEST(OnnxAttention, LooksForSuchQueriesOnlyIfThereCanBeAny) {
  const auto looks = [](const std::string& options, const std::string& given) {
    const Graph graph = Load(Even(options, given, {"is_causal=1"}), 24).value();
    const auto softmax =
        std::ranges::find(graph.nodes, Op::kSoftmax, &Node::op);
    return std::ranges::count(softmax, graph.nodes.end(), Op::kWhere,
                              &Node::op) > 0;
  };
  EXPECT_FALSE(looks("", ""));
  EXPECT_FALSE(looks(",,,,n", Int64s("n", "2")));
  EXPECT_FALSE(looks(",m", Numbers("m", kBool, "2,4", "1,0,0,0,0,1,0,0")));
  EXPECT_TRUE(looks(",m", Input("m", "2,4")));
}

TEST(OnnxAttention, GivesTheScoresOfEachStage) {
  // The products are 100 and 200, which a softcap of 2 makes 2.
  const auto scores = [](const std::string& mode, const std::string& cap) {
    return Result(Floats("q", "1,1,1,1", "100") + Input("k", "1,1,2,1") +
                      Floats("m", "2", "5,-inf") +
                      Call("a,,,y", "Attention", "q,k,k,m",
                           {"qk_matmul_output_mode=" + mode, "softcap=" + cap}),
                  23);
  };
  EXPECT_EQ(scores("0", "2.0"), "[1,1,1,2] 100 200");
  EXPECT_EQ(scores("1", "2.0"), "[1,1,1,2] 2 2");
  EXPECT_EQ(scores("1", "0.0"), "[1,1,1,2] 100 200");
  EXPECT_EQ(scores("2", "2.0"), "[1,1,1,2] 7 -inf");
  EXPECT_EQ(scores("2", "0.0"), "[1,1,1,2] 105 -inf");
  EXPECT_EQ(scores("3", "2.0"), "[1,1,1,2] 1 0");
}

TEST(OnnxAttention, ASoftcapLetsNoHiddenKeyBackIn) {
  EXPECT_EQ(Mean("", "", {"is_causal=1", "softcap=1.0"}), "[1,1,2,1] 1 1.5");
  EXPECT_EQ(Mean(",m", Floats("m", "2,2", "0,-inf,-inf,0"), {"softcap=1.0"}),
            "[1,1,2,1] 1 2");
}

}  // namespace
}  // namespace weldnn
