// Spelled-out operators are recognized, and lookalikes are not.

#include "passes/operators/idioms.h"

#include <numbers>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "api/driver/driver.h"
#include "base/constraint.h"
#include "gmock/gmock.h"
#include "graph/sizes.h"
#include "passes/operators/settle_sizes.h"
#include "tests/differential/network.h"

namespace weldnn::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;
using Ints = std::vector<int64_t>;

class Idioms : public testing::Test, protected Network {
 protected:
  // The operators of all steps. The results are checked too.
  std::string Operators(const std::vector<Operand>& outputs) {
    Check(outputs);
    std::vector<std::string> kernels;
    for (const Step& step : Compile(outputs).steps)
      kernels.push_back(absl::StrJoin(step.summary.operators, " "));
    return absl::StrJoin(kernels, "; ");
  }

  std::vector<std::string> Kinds(const std::vector<Operand>& outputs) {
    Check(outputs);
    std::vector<std::string> kinds;
    for (const Step& step : Compile(outputs).steps)
      kinds.push_back(step.summary.kind);
    return kinds;
  }

  Program Compile(const std::vector<Operand>& outputs) {
    return CompileProgram(Finish(outputs), {}).value();
  }

  Operand C(double value) { return Constant(DataType::kFloat32, value); }
  Operand Swap(Operand x, const Ints& order) {
    return Transpose(x, {.permutation = order});
  }
  Operand Gate(Operand x, double divisor = std::numbers::sqrt2) {
    return Add(Erf(Div(x, C(divisor))), C(1));
  }
  Operand Mean(Operand x, int64_t axis) {
    return ReduceMean(x, {.axes = Ints{axis}, .keep_dimensions = true});
  }
  Operand OverRms(Operand x, Operand base, int64_t axis = 1) {
    return Div(x, Sqrt(Add(Mean(Pow(base, C(2)), axis), C(1e-5))));
  }
  Operand Lrn(Operand x, int64_t before, int64_t after) {
    Operand y = Pad(Swap(Pow(x, C(2)), {0, 2, 3, 1}), {0, 0, 0, before},
                    {0, 0, 0, after});
    y = AveragePool2d(y, {.window_dimensions = Ints{1, before + 1 + after}});
    return Div(x, Pow(Add(Mul(Swap(y, {0, 3, 1, 2}), C(0.3)), C(2)), C(0.75)));
  }
};

TEST_F(Idioms, Gelu) {
  const Operand x = In({9, 20});
  EXPECT_EQ(Operators({Mul(Mul(x, Gate(x)), C(0.5))}), "gelu");
  EXPECT_EQ(Operators({Mul(Mul(C(0.5), x), Gate(x))}), "gelu");
  EXPECT_EQ(Operators({Mul(x, Mul(Gate(x), C(0.5)))}), "gelu");
}

TEST_F(Idioms, GeluNeedsItsConstantsAndOneInput) {
  const Operand x = In({9, 20});
  const std::string spelled = "div erf add mul mul";
  EXPECT_EQ(Operators({Mul(Mul(x, Gate(x, 1.4)), C(0.5))}), spelled);
  EXPECT_EQ(Operators({Mul(Mul(x, Gate(x)), C(0.25))}), spelled);
  EXPECT_EQ(Operators({Mul(Mul(x, Gate(In({9, 20}))), C(0.5))}), spelled);
  const Operand half = Constant({DataType::kFloat32, {1, 1, 1}}, {0.5});
  EXPECT_EQ(Operators({Mul(Mul(x, Gate(x)), half)}), spelled);
}

TEST_F(Idioms, AnIntermediateSurvives) {
  const Operand x = In({9, 20});
  const Operand gate = Gate(x);
  EXPECT_EQ(Operators({gate, Mul(Mul(x, gate), C(0.5))}), "div erf add; gelu");
}

TEST_F(Idioms, LayerNorm) {
  const Operand x = In({30, 30});
  const Operand centred = Sub(x, Mean(x, 1));
  EXPECT_EQ(Operators({Add(Mul(OverRms(centred, centred), Weights({30})),
                           Weights({30}))}),
            "layerNormalization mul add");
  EXPECT_THAT(Operators({OverRms(centred, centred, 0)}),
              Not(testing::HasSubstr("layerNormalization")));
  EXPECT_THAT(Operators({OverRms(x, centred)}), testing::HasSubstr("div"));
}

TEST_F(Idioms, RmsNormOfFloat16IsComputedInFloat32) {
  const auto half = [&](double value) {
    return Constant(DataType::kFloat16, value);
  };
  const Operand x = In({5, 40}, DataType::kFloat16);
  const Operand y = Div(x, Sqrt(Add(Mean(Pow(x, half(2)), 1), half(1e-4))));
  EXPECT_EQ(Operators({y}),
            "cast mul reduceMean linear sqrt reciprocal mul cast");
}

TEST_F(Idioms, GroupNorm) {
  const Operand x = In({2, 12, 5, 7});
  const auto norm = [&](const Shape& groups, Operand scale) {
    return Reshape(InstanceNormalization(Reshape(x, groups), {.scale = scale}),
                   ShapeOf(x));
  };
  const Operand ones = Constant({DataType::kFloat32, {4}}, {1, 1, 1, 1});
  EXPECT_EQ(Operators({norm({2, 4, 105, 1}, ones)}), "groupNormalization");
  EXPECT_EQ(Operators({norm({2, 4, 105, 1}, Weights({4}))}),
            "instanceNormalization");
  EXPECT_EQ(Operators({norm({1, 4, 210, 1}, ones)}), "instanceNormalization");
}

TEST_F(Idioms, LocalResponseNorm) {
  const Operand x = In({2, 12, 5, 7});
  EXPECT_EQ(Operators({Lrn(x, 2, 2)}), "localResponseNormalization");
  EXPECT_EQ(Operators({Lrn(x, 1, 2)}), "localResponseNormalization");
  EXPECT_THAT(Operators({Lrn(x, 2, 1)}), testing::HasSubstr("averagePool2d"));
}

TEST_F(Idioms, MatchOnOpenSizesAndFixNone) {
  const Operand x = In({Dim::Named("n"), 12, Dim::Named("h"), Dim::Named("w")});
  const Dims shape = DimsOf(x);
  const Operand centred = Sub(x, Mean(x, 3));
  const Operand groups = Reshape(x, {shape[0], 4, 3 * shape[2] * shape[3], 1});
  const Graph graph =
      Finish({Mul(Mul(x, Gate(x)), C(0.5)), OverRms(centred, centred, 3),
              Reshape(InstanceNormalization(groups), shape), Lrn(x, 2, 2)});
  std::vector<Constraint> guards;
  const Graph settled = passes::SettleSizes(passes::ReplaceIdioms(graph),
                                            SymbolsOf(graph), guards)
                            .value();
  std::vector<std::string_view> names;
  names.reserve(settled.nodes.size());
  for (const Node& node : settled.nodes) names.push_back(Name(node.op));
  EXPECT_THAT(names, testing::UnorderedElementsAre(
                         "gelu", "layerNormalization", "groupNormalization",
                         "localResponseNormalization"));
  EXPECT_TRUE(guards.empty());
}

TEST_F(Idioms, AttentionIsOneKernelWithItsHeadTransposes) {
  const Operand x = In({1, 300, 32});
  const auto heads = [&](const Ints& order) {
    return Swap(
        Reshape(Matmul(x, Weights({32, 32}, DataType::kFloat32, {-0.2, 0.2})),
                {1, 300, 2, 16}),
        order);
  };
  const Operand q = heads({0, 2, 1, 3});
  const Operand scores = Mul(Matmul(q, heads({0, 2, 3, 1})), C(0.25));
  const Operand weights = Softmax(Add(scores, In({1, 1, 1, 300})), 3);
  const Operand y = Reshape(
      Swap(Matmul(weights, heads({0, 2, 1, 3})), {0, 2, 1, 3}), {1, 300, 32});
  EXPECT_THAT(Kinds({y}), ElementsAre("tiled", "tiled", "tiled", "attention"));
  const Program program = Compile({y});
  EXPECT_LT(program.arena_bytes + program.scratch_bytes, 4 * 300 * 300);
}

TEST_F(Idioms, AttentionLeavesWhatOthersReadAndOtherAxes) {
  const Operand q = In({2, 20, 8});
  const Operand scores = Matmul(q, In({2, 8, 20}));
  const Operand weights = Softmax(scores, 2);
  const Operand y = Matmul(weights, q);
  EXPECT_THAT(Kinds({y}), ElementsAre("attention"));
  EXPECT_THAT(Kinds({y, weights}), Not(Contains("attention")));
  EXPECT_THAT(Kinds({y, scores}), Not(Contains("attention")));
  EXPECT_THAT(Kinds({Matmul(Softmax(scores, 1), q)}),
              Not(Contains("attention")));
  EXPECT_THAT(Kinds({Matmul(weights, weights)}), Not(Contains("attention")));
}

TEST_F(Idioms, AttentionTakesOtherProductsAsMasks) {
  const Operand q = In({2, 20, 8});
  const auto scores = [&] { return Matmul(q, In({2, 8, 20})); };
  const Operand content = scores();
  const Operand first = Softmax(Add(content, scores()), 2);
  EXPECT_THAT(Kinds({Matmul(first, q)}), ElementsAre("tiled", "attention"));
  const Operand both = Sub(first, Softmax(scores(), 2));
  EXPECT_THAT(Kinds({Matmul(both, q)}), Contains("attention"));
}

}  // namespace
}  // namespace weldnn::test
