// Each rewriting pass alone: a small graph, the pass, and the expected graph.

#include <cmath>
#include <string>

#include "absl/strings/str_join.h"
#include "base/dim.h"
#include "gmock/gmock.h"
#include "graph/prim/builder.h"
#include "graph/prim/printer.h"
#include "graph/prim/verify.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"
#include "passes/fuse/insert_copies.h"
#include "passes/operators/fold_operators.h"
#include "passes/pack/fold_constants.h"
#include "passes/pack/pack_weights.h"
#include "passes/rewrite/common_subexpressions.h"
#include "passes/rewrite/flatten_contractions.h"
#include "passes/rewrite/fold_padding.h"
#include "passes/rewrite/fold_scales.h"
#include "passes/rewrite/layout.h"
#include "passes/rewrite/share_concats.h"
#include "passes/rewrite/simplify.h"
#include "passes/rewrite/split_reductions.h"
#include "weldnn/builder.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using enum prim::Opcode;

constexpr DataType kF32 = DataType::kFloat32;

class Pass : public testing::Test, protected prim::Builder {
 protected:
  Id In(Dims shape) {
    return Add(prim::Input{inputs_++}, {}, {kF32, std::move(shape)});
  }

  // 1, 2, 3 and so on.
  Id Counting(const Dims& shape) {
    std::vector<float> values(Product(shape).number());
    for (size_t i = 0; i < values.size(); ++i) values[i] = i + 1;
    return Reshape(Table(values), shape);
  }

  static std::array<prim::WindowAxis, 2> Window(int64_t taps,
                                                int64_t padding = 0,
                                                int64_t stride = 1) {
    const prim::WindowAxis axis{{{-padding, taps}}, stride};
    return {axis, axis};
  }

  Id Conv(Id x, Id filter, int64_t padding = 0, int64_t stride = 1) {
    const int64_t taps = shape(filter)[0].number();
    const Dim size = FloorDiv(shape(x)[1] + 2 * padding - taps, stride) + 1;
    return Add(prim::Conv{Window(taps, padding, stride)}, {x, filter},
               {kF32, {shape(x)[0], size, size, shape(filter)[3]}});
  }

  // As decomposition leaves it.
  Id NchwConv(Id x) {
    return Transpose(
        Conv(Transpose(x, {0, 2, 3, 1}), Counting({1, 1, shape(x)[1], 2})),
        {0, 3, 1, 2});
  }

  Id Relu(Id x) { return Apply(kMax, {x, Scalar(kF32, 0)}); }

  prim::Graph Returning(std::vector<Id> outputs) {
    return prim::Builder(*this).Finish(std::move(outputs));
  }

 private:
  int inputs_ = 0;
};

// A node and all beneath it on one line. Inputs are x0, x1…, and what is
// constant is c.
std::string Expression(const prim::Graph& graph, Id id) {
  const prim::Node& node = graph[id];
  if (const auto* input = node.As<prim::Input>())
    return absl::StrCat("x", input->index);
  if (Classify(graph)[id] == Kind::kConstant) return "c";
  if (const auto* size = node.As<prim::Size>()) return size->value.ToString();
  const std::string text = ToString(node);
  std::vector<std::string> operands;
  for (Id operand : node.operands)
    operands.push_back(Expression(graph, operand));
  return absl::StrCat(text.substr(0, text.find("(%")), "(",
                      absl::StrJoin(operands, ", "), ")");
}

std::string Text(const prim::Graph& graph, int output = 0) {
  return Expression(graph, graph.outputs[output]);
}

prim::Graph Folded(const prim::Graph& graph) {
  return FoldConstants(graph, RunInTurn).value();
}

std::vector<float> Elements(const prim::Node& node) {
  const auto* data =
      reinterpret_cast<const float*>(node.As<prim::Constant>()->data.data());
  return {data, data + node.type.fixed().element_count()};
}

TEST_F(Pass, DeadCodeGoesAndOutputsStay) {
  const Id x = In({4});
  const Id used = Apply(kExp, {x});
  Apply(kLog, {used});
  EXPECT_EQ(
      ToString(RemoveDeadCode(Returning({used, x}))),
      "%0 = input<0> : float32[4]\n%1 = exp(%0) : float32[4]\nreturn %1, %0\n");
}

TEST_F(Pass, CommonSubexpressionsMerge) {
  const Id x = In({4});
  const prim::Graph graph = MergeCommonSubexpressions(
      Returning({Relu(Apply(kExp, {x})), Relu(Apply(kExp, {x}))}));
  EXPECT_EQ(graph.outputs[0], graph.outputs[1]);
}

TEST_F(Pass, CommonSubexpressionsMindOrderValuesAndData) {
  const Id x = In({4});
  const Id y = In({4});
  const prim::Graph graph = MergeCommonSubexpressions(Returning(
      {Apply(kSub, {x, y}), Apply(kSub, {y, x}), Scalar(kF32, 0.0),
       Scalar(kF32, -0.0), Counting({4}), Table(std::vector<float>(4))}));
  for (int i : {0, 2, 4}) EXPECT_NE(graph.outputs[i], graph.outputs[i + 1]);
}

TEST_F(Pass, LayoutCancelsTransposesBetweenConvs) {
  const Id y = NchwConv(Relu(NchwConv(In({1, 3, 5, 5}))));
  EXPECT_EQ(Text(AssignLayout(Returning({y}))),
            "view<0,3,1,2>(conv<(1@0)(1@0)>(max(conv<(1@0)(1@0)>(view<0,2,3,1>("
            "x0), c), c), c))");
}

TEST_F(Pass, LayoutRemapsAxes) {
  const Id y = NchwConv(In({1, 3, 5, 5}));
  const prim::Graph graph =
      AssignLayout(Returning({Concat({y, y}, 1), Reduce(kAdd, y, {2, 3}),
                              Pad(y, {0, 1, 2, 3}, {0, 0, 0, 0})}));
  EXPECT_THAT(Text(graph, 0), HasSubstr("concat<3>(conv"));
  EXPECT_THAT(Text(graph, 1), HasSubstr("reduce<add,[1,2]>(conv"));
  EXPECT_THAT(Text(graph, 2), HasSubstr("pad<[0,2,3,1],0>(conv"));
}

TEST_F(Pass, LayoutLeavesOtherTransposes) {
  EXPECT_EQ(
      Text(AssignLayout(Returning({Relu(Transpose(In({3, 4}), {1, 0}))}))),
      "max(view<1,0>(x0), c)");
}

TEST_F(Pass, SimplifyKeepsTheBits) {
  const Id x = In({3, 1});
  const auto with = [&](prim::Opcode opcode, double y) {
    return Apply(opcode, {x, Scalar(kF32, y)});
  };
  const prim::Graph graph =
      Simplify(Returning({with(kPow, 2), with(kDiv, 8), with(kDiv, 3),
                          with(kAdd, 0), Transpose(x, {1, 0})}));
  EXPECT_EQ(Text(graph, 0), "mul(x0, x0)");
  EXPECT_EQ(Text(graph, 1), "mul(x0, c)");
  EXPECT_EQ(Text(graph, 2), "div(x0, c)");
  EXPECT_EQ(Text(graph, 3), "add(x0, c)");  // -0 + 0 is 0.
  EXPECT_EQ(Text(graph, 4), "reshape(x0)");
}

TEST_F(Pass, PaddingFoldsOnlyIfTheWindowIgnoresIt) {
  const Id x = In({1, 5, 5, 2});
  const std::vector<int64_t> around = {0, 1, 1, 0};
  const auto conv = [&](Id padded) {
    return Text(FoldPadding(
        Returning({Conv(padded, Counting({3, 3, shape(padded)[3], 2}))})));
  };
  const auto max_pool = [&](Id padded) {
    return Text(FoldPadding(Returning(
        {Add(prim::Pool{kMax, Window(3)}, {padded}, {kF32, shape(x)})})));
  };
  EXPECT_EQ(conv(Pad(x, around, around)), "conv<(3@-1)(3@-1)>(x0, c)");
  EXPECT_EQ(max_pool(Pad(x, around, around, -INFINITY)),
            "pool<max,(3@-1)(3@-1)>(x0)");
  EXPECT_THAT(conv(Pad(x, around, around, 1)), HasSubstr("pad"));
  EXPECT_THAT(conv(Pad(x, around, around, 0, prim::Pad::Mode::kEdge)),
              HasSubstr("pad"));
  EXPECT_THAT(conv(Pad(x, {0, 1, 1, 1}, around)), HasSubstr("pad"));
  EXPECT_THAT(max_pool(Pad(x, around, around)), HasSubstr("pad"));
}

TEST_F(Pass, ScalesFoldIntoWeightsAndBias) {
  const Id weights = Counting({2, 2});
  const Id biased = Apply(
      kAdd, {Table(std::vector<float>{10, 20}), MatMul(In({3, 2}), weights)});
  const Id scaled = Apply(kMul, {Apply(kSub, {biased, Counting({2})}),
                                 Table(std::vector<float>{-2, 0})});
  const prim::Graph graph = Folded(
      FoldScales(Returning({Apply(kAdd, {scaled, Counting({2})}), weights})));
  ASSERT_EQ(Text(graph), "add(matmul(x0, c), c)");
  const prim::Node& add = graph[graph.outputs[0]];
  EXPECT_THAT(Elements(graph[graph[add.operands[0]].operands[1]]),
              ElementsAre(-2, 0, -6, 0));
  EXPECT_THAT(Elements(graph[graph[add.operands[1]].operands[0]]),
              ElementsAre(-17, 2));
  EXPECT_THAT(Elements(graph[graph.outputs[1]]),
              ElementsAre(1, 2, 3, 4));  // For its other reader.
}

TEST_F(Pass, ScalesDoNotFoldWhereTheyMustNot) {
  const Id x = In({2, 2});
  const auto product = [&] { return MatMul(x, Counting({2, 2})); };
  const auto text = [&](std::vector<Id> outputs) {
    return Text(FoldScales(Returning(std::move(outputs))));
  };
  const Id shared = product();
  EXPECT_EQ(text({Apply(kMul, {shared, Counting({2})}), shared}),
            "mul(matmul(x0, c), c)");
  EXPECT_EQ(text({Apply(kMul, {product(), Counting({2, 1})})}),
            "mul(matmul(x0, c), c)");  // By row.
  EXPECT_EQ(text({Apply(kMul, {Relu(product()), Counting({2})})}),
            "mul(max(matmul(x0, c), c), c)");
  EXPECT_EQ(text({Apply(kSub, {Counting({2}), product()})}),
            "sub(c, matmul(x0, c))");
  EXPECT_EQ(text({Apply(kMul, {MatMul(x, x), Counting({2})})}),
            "mul(matmul(x0, x0), c)");
}

TEST_F(Pass, ConcatsShareOnlyPrefixesOnOneAxis) {
  const Id a = In({2, 2});
  const Id b = In({2, 2});
  const prim::Graph graph =
      ShareConcats(Returning({Concat({a, b}, 1), Concat({a, b, a}, 1),
                              Concat({a, b, a}, 0), Concat({b, a, b}, 1)}));
  EXPECT_EQ(Text(graph, 1), "concat<1>(concat<1>(x0, x1), x0)");
  EXPECT_EQ(Text(graph, 2), "concat<0>(x0, x1, x0)");
  EXPECT_EQ(Text(graph, 3), "concat<1>(x1, x0, x1)");
}

TEST_F(Pass, OnlyPointwiseConvsFlatten) {
  const Id x = In({1, 6, 6, 3});
  const Id filter = Counting({1, 1, 3, 4});
  const prim::Graph graph =
      FlattenContractions(Returning({Conv(x, filter, 0, 2), Conv(x, filter, 1),
                                     Conv(x, Counting({3, 3, 3, 4}))}));
  EXPECT_EQ(Text(graph, 0),
            "reshape(matmul(reshape(view<0,1*2,2*2,3>(x0)), c))");
  EXPECT_EQ(Text(graph, 1), "conv<(1@-1)(1@-1)>(x0, c)");
  EXPECT_EQ(Text(graph, 2), "conv<(3@0)(3@0)>(x0, c)");
}

TEST_F(Pass, OnlyLongReductionsSplit) {
  const prim::Graph graph = SplitReductions(Returning(
      {Reduce(kAdd, In({4096, 8}), {0}), Reduce(kAdd, In({8, 4096}), {1})}));
  EXPECT_EQ(Text(graph, 0),
            "reshape(reduce<add,[0]>(reduce<add,[1]>(reshape(x0))))");
  EXPECT_EQ(Text(graph, 1), "reduce<add,[1]>(x1)");
}

TEST_F(Pass, CopiesGoWhereAPlaceIsTaken) {
  const Id x = In({4});
  const Id y = Apply(kExp, {x});
  const Id z = Apply(kLog, {x});
  const prim::Graph graph =
      InsertCopies(Returning({Concat({x, y, z, z}, 0), y, y, x}));
  EXPECT_EQ(Text(graph, 0),
            "concat<0>(copy(x0), copy(exp(x0)), log(x0), copy(log(x0)))");
  EXPECT_EQ(Text(graph, 1), "exp(x0)");
  EXPECT_EQ(Text(graph, 2), "copy(exp(x0))");
  EXPECT_EQ(Text(graph, 3), "copy(x0)");
}

TEST_F(Pass, WeightsPackIntoPanelsFilledUpWithZeros) {
  const prim::Graph graph = Folded(PackWeights(
      Returning({MatMul(In({1, 2}), Counting({2, 3}))}), {.lanes = 4}));
  ASSERT_EQ(Text(graph), "matmul<panel=4>(x0, c)");
  EXPECT_THAT(Elements(graph[graph[graph.outputs[0]].operands[1]]),
              ElementsAre(1, 2, 3, 0, 4, 5, 6, 0));
}

TEST_F(Pass, WinogradTakesOnlyWhatItGainsOn) {
  const Id x = In({1, 56, 56, 64});
  const Id filter = Counting({3, 3, 64, 64});
  const auto text = [&](Id y, bool allowed = true) {
    return Text(PackWeights(Returning({y}), {.lanes = 8}, {allowed}));
  };
  EXPECT_THAT(text(Conv(x, filter, 1)), HasSubstr("winograd=4"));
  EXPECT_THAT(text(Conv(x, filter, 1), false), Not(HasSubstr("winograd")));
  EXPECT_THAT(text(Conv(x, filter, 1, 2)), Not(HasSubstr("winograd")));
  EXPECT_THAT(text(Conv(x, In({3, 3, 64, 64}), 1)), Not(HasSubstr("winograd")));
  EXPECT_THAT(text(Conv(In({1, 3, 3, 64}), filter)),
              Not(HasSubstr("winograd")));
}

TEST_F(Pass, ConstantsFoldButBroadcastsStayViews) {
  const Id sum =
      Apply(kAdd, {Transpose(Counting({2, 2}), {1, 0}), Counting({2})});
  const Id huge = Broadcast(Counting({2}), {1 << 20, 1 << 10, 2});
  const prim::Graph graph = Folded(Returning({sum, Apply(kAdd, {huge, huge})}));
  EXPECT_THAT(Elements(graph[graph.outputs[0]]), ElementsAre(2, 5, 3, 6));
  EXPECT_TRUE(graph[graph.outputs[1]].Is(kAdd));
}

Dim Hinted(std::string name, int64_t hint) {
  return Dim::Named(std::move(name), {.hint = hint});
}

TEST_F(Pass, AnOpenExtentIsNotOneWhateverItsHint) {
  const Dim n = Hinted("n", 1);
  const Id x = In({n, 3});
  const prim::Graph graph =
      Simplify(Returning({Transpose(x, {1, 0}), Reduce(kAdd, x, {0}),
                          Slice(x, 0, 0, 1), Broadcast(In({1, 3}), {n, 3})}));
  EXPECT_EQ(Text(graph, 0), "view<1,0>(x0)");
  EXPECT_EQ(Text(graph, 1), "reduce<add,[0]>(x0)");
  EXPECT_EQ(Text(graph, 2), "view<0,1>(x0)");
  EXPECT_EQ(Text(graph, 3), "view<_,1>(x1)");
}

TEST_F(Pass, ExtentsWithOtherFormulasConformUntilOneIsCut) {
  const Dim n = Hinted("n", 8);
  const Dim even = RoundUp(n, 2);
  const Id x = In({n, 3});
  const Id y = Broadcast(x, {even, 3});
  EXPECT_EQ(Broadcast(y, {n, 3}), x);
  const prim::Graph graph = Simplify(
      Returning({Apply(kAdd, {In({even, 3}), x}), Transpose(y, {1, 0}),
                 Slice(y, 0, 0, FloorDiv(n, 2)), Broadcast(y, {2, even, 3}),
                 Concat({In({even, 1}), x}, 1)}));
  ASSERT_EQ(Verify(graph), absl::OkStatus());
  EXPECT_EQ(Text(graph, 0), "add(x1, view<0,1 conforms>(x0))");
  EXPECT_EQ(Text(graph, 1), "view<1,0 conforms>(x0)");
  EXPECT_EQ(Text(graph, 2), "view<0,1>(x0)");
  EXPECT_EQ(Text(graph, 3), "view<_,0,1>(x0)");
  EXPECT_EQ(Text(graph, 4), "concat<1>(x2, view<0,1 conforms>(x0))");
}

TEST_F(Pass, NothingThatDependsOnAnOpenSizeIsConstant) {
  const Dim n = Hinted("n", 2);
  const Id table = Counting({4});
  const prim::Graph graph =
      Folded(Returning({Apply(kNeg, {Slice(table, 0, n, 1)}), Size(kF32, n)}));
  EXPECT_EQ(Text(graph, 0), "neg(view<0 from [n]>(c))");
  EXPECT_EQ(Text(graph, 1), "cast(n)");
}

TEST_F(Pass, ScalesFoldOverOpenRowsButNotAlongThem) {
  const Dim n = Hinted("n", 1);
  const auto scaled = [&](Id factors) {
    const Id product = MatMul(In({n, 2}), Counting({2, 2}));
    return Text(FoldScales(Returning({Apply(kMul, {product, factors})})));
  };
  EXPECT_EQ(scaled(Counting({2})), "matmul(x0, c)");
  EXPECT_THAT(scaled(Slice(Counting({9, 2}), 0, 0, n)),
              HasSubstr("mul(matmul"));
  EXPECT_THAT(scaled(Slice(Counting({9, 2}), 0, n, 1)),
              HasSubstr("mul(matmul"));
}

TEST_F(Pass, OpenReductionsSplitByTheirHints) {
  const Dim side = Hinted("side", 64);
  const prim::Graph graph =
      SplitReductions(Returning({Reduce(kAdd, In({side, side, 8}), {0, 1}),
                                 Reduce(kMax, In({Hinted("n", 4096), 8}), {0}),
                                 Reduce(kAdd, In({side, 8}), {0})}));
  EXPECT_EQ(Text(graph, 0), "reduce<add,[0]>(reduce<add,[1]>(x0))");
  EXPECT_THAT(Text(graph, 1),
              HasSubstr("reduce<max,[1]>(reshape(pad<[0,0],-inf>(x1)))"));
  EXPECT_EQ(Text(graph, 2), "reduce<add,[0]>(x2)");
}

TEST_F(Pass, WeightsPackAlikeWhateverTheHint) {
  const Id weights = Counting({64, 192});
  const auto panel = [&](const Dim& rows) {
    const prim::Graph graph =
        PackWeights(Returning({MatMul(In({rows, 64}), weights)}), {.lanes = 8});
    return graph[graph.outputs[0]].As<prim::MatMul>()->panel;
  };
  ASSERT_NE(panel(1), panel(840));
  EXPECT_EQ(panel(Hinted("n", 1)), panel(840));
}

TEST_F(Pass, WinogradTakesAnOpenPictureWithATinyHint) {
  const Dim side = Hinted("side", 1);
  const Id y = Conv(In({1, side, side, 64}), Counting({3, 3, 64, 64}), 1);
  EXPECT_THAT(Text(PackWeights(Returning({y}), {.lanes = 8})),
              HasSubstr("winograd"));
}

TEST(FoldOperators, FoldsOnlyWhatIsSmallAndConstant) {
  GraphBuilder b;
  const Operand c = b.Div(b.Constant({DataType::kInt32, {2}}, {-7, 7}),
                          b.Constant(DataType::kInt32, 2));
  const Operand x = b.Input("x", {DataType::kInt32, {2}});
  const Graph graph =
      FoldOperators(b.Build({{"c", c},
                             {"sum", b.Add(x, c)},
                             {"huge", b.Expand(c, {1 << 20, 2})}})
                        .value())
          .value();
  ASSERT_EQ(graph.nodes.size(), 2);
  const Value& quotient = graph.values[graph.outputs[0].value];
  EXPECT_EQ((Tensor{quotient.type.fixed(), quotient.constant.value()})
                .Get(0)
                .As<int>(),
            -3);
}

}  // namespace
}  // namespace weldnn::passes
