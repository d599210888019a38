// The verifiers: a sound graph, one fault, and the words that name it.

#include "graph/verify.h"

#include <cmath>
#include <functional>
#include <string_view>

#include "api/driver/driver.h"
#include "gmock/gmock.h"
#include "graph/prim/builder.h"
#include "graph/prim/verify.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using testing::HasSubstr;

template <typename AnyGraph>
void ExpectFault(AnyGraph graph, std::string_view words,
                 const std::function<void(AnyGraph&)>& spoil) {
  ASSERT_EQ(Verify(graph), absl::OkStatus());
  spoil(graph);
  EXPECT_THAT(Verify(graph).message(), HasSubstr(words));
}

// Two kernels in a row, and a concat of their results.
Graph Operators() {
  GraphBuilder b;
  const Operand x = b.Input("x", {DataType::kFloat32, {4, 4}});
  const Operand square = b.Matmul(x, x);
  return b.Build({{"y", b.Concat({square, b.Matmul(square, x)}, 0)}}).value();
}

TEST(Verify, Operators) {
  const auto expect = ExpectFault<Graph>;
  expect(Operators(), "read before",
         [](Graph& g) { std::swap(g.nodes[0], g.nodes[1]); });
  expect(Operators(), "defined twice",
         [](Graph& g) { g.nodes[1].results = g.nodes[0].results; });
  expect(Operators(), "concat: its results have other types",
         [](Graph& g) { g.nodes[2].attributes.Set("axis", 1); });
  expect(Operators(), "axis is missing",
         [](Graph& g) { g.nodes[2].attributes = {}; });
  expect(Operators(), "read before", [](Graph& g) { g.inputs.clear(); });
}

TEST(Verify, AnAttributeMayHaveOverflowedItsType) {
  GraphBuilder b;
  const Operand x = b.Input("x", {DataType::kFloat16, {4}});
  EXPECT_EQ(Verify(b.Build({{"y", b.Linear(x, {.alpha = 1e10})}}).value()),
            absl::OkStatus());
}

// %0 input, %1 view, %2 exp, %3 matmul, %4 reduce.
prim::Graph Primitives() {
  prim::Builder b;
  const prim::Id x = b.Add(prim::Input{0}, {}, {DataType::kFloat32, {4, 4}});
  const prim::Id rows =
      b.Add(prim::Elementwise{prim::Opcode::kExp}, {b.Slice(x, 0, 1, 3)},
            {DataType::kFloat32, {3, 4}});
  const prim::Id y = b.Reduce(prim::Opcode::kAdd, b.MatMul(rows, x), {1});
  return std::move(b).Finish({y});
}

TEST(Verify, Primitives) {
  using G = prim::Graph;
  const auto expect = ExpectFault<G>;
  expect(Primitives(), "does not come before",
         [](G& g) { g.nodes[2].operands = {3}; });
  expect(Primitives(), "number of operands",
         [](G& g) { g.nodes[2].operands = {1, 1}; });
  expect(Primitives(), "outside its operand", [](G& g) {
    std::get<prim::View>(g.nodes[1].primitive).origin[0] = 2;
  });
  expect(Primitives(), "%2 = exp(%1) : float16[3,4]: the data types",
         [](G& g) { g.nodes[2].type.data_type = DataType::kFloat16; });
  expect(Primitives(), "shapes do not agree",
         [](G& g) { g.nodes[3].primitive = prim::MatMul{.panel = 4}; });
  expect(Primitives(), "axis is out of range",
         [](G& g) { std::get<prim::Reduce>(g.nodes[4].primitive).axes = {2}; });
  expect(Primitives(), "does not exist", [](G& g) { g.outputs = {5}; });
}

TEST(Verify, Kernels) {
  using G = prim::FusedGraph;
  const auto expect = ExpectFault<G>;
  const G fused = Compilation::Start(Operators(), {})->kernels();
  ASSERT_EQ(fused.regions.size(), 2U);
  expect(fused, "before it is stored",
         [](G& g) { std::swap(g.regions[0], g.regions[1]); });
  expect(fused, "before it is stored", [](G& g) { g.regions.pop_back(); });
  expect(fused, "not its to store",
         [](G& g) { g.regions.push_back(g.regions[0]); });
  expect(fused, "two places",
         [](G& g) { g.graph.outputs.push_back(g.regions[0].outputs[0]); });
  expect(fused, "other inputs", [](G& g) { g.regions[1].inputs.pop_back(); });
  expect(fused, "does not suit",
         [](G& g) { g.regions[0].kernel.schedule.form = prim::Form::kMap; });
}

TEST(Verify, IsOnInAllTests) {
  Graph graph = Operators();
  graph.nodes[2].attributes.Set("axis", 1);
  EXPECT_THAT(Compilation::Start(graph, {}).status().message(),
              HasSubstr("broken after building"));
}

// A printed number does not tell all of these apart.
TEST(Compare, NumbersByTheirBitsAndNodesWithoutTheirOrigins) {
  const auto splat = [](double value, int origin = 0) {
    return prim::Node{prim::Splat{value}, {}, {}, origin};
  };
  EXPECT_TRUE(Compare(splat(std::nan(""), 1), splat(std::nan(""), 2)) == 0);
  EXPECT_TRUE(Compare(splat(std::nan("1")), splat(std::nan("2"))) != 0);
  EXPECT_TRUE(Compare(splat(0.0), splat(-0.0)) != 0);
}

TEST(Compare, KernelsByTheirSchedulesToo) {
  const prim::Kernel kernel = {Primitives()};
  prim::Kernel other = kernel;
  EXPECT_TRUE(Compare(kernel, other) == 0);
  other.schedule.tiling.staged = true;
  EXPECT_TRUE(Compare(kernel, other) != 0);
  other = kernel;
  other.body.nodes[2].primitive = prim::Elementwise{prim::Opcode::kLog};
  EXPECT_TRUE(Compare(kernel, other) != 0);
}

}  // namespace
}  // namespace weldnn
