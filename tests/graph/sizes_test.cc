#include "graph/sizes.h"

#include <gtest/gtest.h>

#include <string>

#include "graph/printer.h"
#include "graph/verify.h"
#include "tests/graph/prune.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using enum DataType;

std::string Outcome(const absl::StatusOr<Graph>& graph) {
  if (!graph.ok()) return std::string(graph.status().message());
  EXPECT_EQ(Verify(*graph), absl::OkStatus());
  return ToString(*graph);
}

class OpenSizes : public testing::Test {
 protected:
  Operand Input(const std::string& name, const Dims& shape) {
    return b_.Input(name, kFloat32, shape);
  }
  // Of the last call. Building goes on.
  std::string Error() { return std::string(b_.TakeError().message()); }

  // Demands that m is n, and at least 3.
  Graph Sliced() {
    const Operand x = Input("x", {n_, 2});
    const Operand sum = b_.Add(x, Input("y", {m_, 1}), {.label = "sum"});
    return b_.Build({{"z", b_.Slice(sum, {2, 0}, {m_ - 2, 2})}}).value();
  }

  const Dim n_ = Dim::Named("n", {.hint = 8});
  const Dim m_ = Dim::Named("m", {.max = 100, .hint = 8});
  GraphBuilder b_;
};

TEST_F(OpenSizes, ShapesAreFormulas) {
  const Operand image = Input("image", {n_, 3, m_, 9});
  const Operand y = b_.Conv2d(image, Input("filter", {4, 3, 3, 3}),
                              {.padding = {1, 1, 1, 1}, .strides = {2, 2}});
  EXPECT_EQ(b_.ShapeOf(y).ToString(), "[n,4,(m+1)/2,5]");
  EXPECT_EQ(b_.TypeOf(y).shape, (Shape{-1, 4, -1, 5}));
  const Operand flat = b_.Reshape(b_.AveragePool2d(y), {4 * n_});
  const Operand both =
      b_.Concat({flat, b_.Cast(b_.Range(-n_, m_), kFloat32)}, 0);
  EXPECT_EQ(b_.ShapeOf(both), Dims{4 * n_ + m_});
  EXPECT_TRUE(b_.Build({{"y", both}}).value().constraints.empty());
}

TEST_F(OpenSizes, WhatIsNotCertainIsDemandedOnce) {
  const Operand x = Input("x", {n_});
  const Operand y = Input("y", {m_});
  b_.Add(x, y, {.label = "sum"});
  EXPECT_EQ(Outcome(b_.Build({{"z", b_.Split(b_.Sub(y, x), 2)[1]}})),
            R"(%0 = input "x" : float32[n]
%1 = input "y" : float32[m]
%2 = add [sum](a=%0, b=%1) : float32[m]
%3 = sub(a=%1, b=%0) : float32[m]
%4, %5 = split(input=%3, splits=[m/2,m/2]) : float32[m/2], float32[m/2]
output "z" = %5
demand n == m : add [sum] needs equal dimensions, as an open one does not broadcast
demand m == 2*(m/2) : split needs splits to divide its axis
demand m/2 >= 1 : split needs splits of at least 1
)");
}

TEST_F(OpenSizes, WhatNoSizeAllowsIsAnError) {
  const Operand x = Input("x", {m_, 4});
  b_.Add(x, Input("wide", {101, 4}));
  EXPECT_EQ(Error(),
            "add: b [101,4] does not broadcast with a [m,4]; aligned at the "
            "last axis, dimensions must be equal or 1");
  b_.Reshape(x, {m_, 5});
  EXPECT_EQ(
      Error(),
      "reshape: newShape [m,5] has 5*m elements, but input [m,4] needs 4*m");
  b_.Slice(x, {1, 0}, {m_, 4});
  EXPECT_EQ(Error(),
            "slice: starts [1,0] and sizes [m,4] end at m+1 on axis 0, but "
            "must stay within input [m,4]");
  b_.Pad(x, {-m_, 0}, {0, 0});
  EXPECT_EQ(Error(),
            "pad: beginningPadding is [-m,0], but must be a list of integers "
            "from 0 to 4294967295");
  b_.Tile(x, {FloorDiv(m_, 0), 1});
  EXPECT_EQ(Error(),
            "tile: repetitions is [?,1], but its formula must not overflow, "
            "divide by less than 1 or be too long");
  b_.GatherND(x, b_.Input("indices", kInt32, {m_}));
  EXPECT_EQ(Error(),
            "gatherND: the last dimension of indices [m] is open, but must be "
            "a number, as it counts axes");
  Attributes attributes;
  attributes.SetSize("axis", m_);
  b_.Apply(Op::kSoftmax, {x}, attributes);
  EXPECT_EQ(Error(), "softmax: axis is m, but must not be open");
  EXPECT_TRUE(b_.Build({{"y", x}}).value().constraints.empty());
}

TEST_F(OpenSizes, NamesAndBoundsAreChecked) {
  const auto error_of = [&](const Dims& shape) {
    Input("x", shape);
    return Error();
  };
  EXPECT_EQ(
      error_of({2 * n_}),
      R"(input "x": a dimension is 2*n, but each must be a number or one name)");
  EXPECT_EQ(
      error_of({Dim::Named("")}),
      R"(input "x": a dimension has an empty name, but each open one needs one)");
  EXPECT_EQ(
      error_of({Dim::Named("k", {.min = 0})}),
      R"(input "x": dimension "k" has min 0 and max 2147483647, but needs 1 <= min <= max <= 2147483647)");
  EXPECT_EQ(
      error_of({Dim::Named("k", {.max = 4, .hint = 5})}),
      R"(input "x": dimension "k" has hint 5, but it must be from 1 to 4)");
  EXPECT_EQ(
      error_of({Dim::Named("n"), n_}),
      R"(input "x": two dimensions are named "n", but differ in min, max or hint)");
  // The calls that failed have left nothing behind.
  EXPECT_EQ(error_of({n_}), "");
  b_.Range(0, n_ + Dim::Named("n"));
  EXPECT_EQ(
      Error(),
      R"(range: two dimensions are named "n", but differ in min, max or hint)");
  EXPECT_EQ(
      Outcome(b_.Build({{"y", b_.Range(0, m_)}})),
      R"(the graph uses dimension "m", but no input has it, so no call could settle it)");
}

TEST_F(OpenSizes, SubstitutionKeepsAGraphValid) {
  const Graph graph = Sliced();
  EXPECT_EQ(SymbolsOf(graph).size(), 2);
  const Dim k = Dim::Named("k", {.min = 3, .max = 100});
  EXPECT_EQ(Outcome(Substitute(graph, {{"n", k}, {"m", k}})),
            R"(%0 = input "x" : float32[k,2]
%1 = input "y" : float32[k,1]
%2 = add [sum](a=%0, b=%1) : float32[k,2]
%3 = slice(input=%2, starts=[2,0], sizes=[k-2,2], strides=[1,1]) : float32[k-2,2]
output "z" = %3
)");
  // The sum still has m rows, where a builder would say 8.
  Graph partial = WithSomeSizes(graph, {{"n", 8}}).value();
  EXPECT_EQ(Verify(partial), absl::OkStatus());
  partial.values[2].type.shape[0] = m_ + 1;
  EXPECT_FALSE(Verify(partial).ok());
}

TEST_F(OpenSizes, ACallGivesAFixedGraphOrSaysWhyNot) {
  Graph graph = Sliced();
  const Graph fixed =
      AtSizes(graph, {{"n", 5}, {"m", 5}, {"other", 1}}).value();
  EXPECT_TRUE(SymbolsOf(fixed).empty() && fixed.constraints.empty());
  EXPECT_EQ(fixed.nodes[1].attributes.Ints("sizes"), (Shape{3, 2}));
  EXPECT_EQ(Outcome(AtSizes(graph, {{"n", 5}})),
            R"(dimension "m" has no size)");
  EXPECT_EQ(Outcome(AtSizes(graph, {{"n", 101}, {"m", 101}})),
            R"(dimension "m" is 101, but must be from 1 to 100)");
  EXPECT_EQ(Outcome(AtSizes(graph, {{"n", 5}, {"m", 1}})),
            "add [sum] needs equal dimensions, as an open one does not "
            "broadcast, but n == m does not hold with m=1, n=5");
  EXPECT_EQ(
      Outcome(WithSomeSizes(graph, {{"m", 2}})),
      "slice needs sizes of at least 1, but m-2 >= 1 does not hold with m=2");
  EXPECT_EQ(Outcome(WithSomeSizes(graph, {{"rows", 2}})),
            R"(unknown dimension "rows"; expected "m" or "n")");
  graph.constraints.push_back(
      {n_, Constraint::Relation::kEqual, 8, Constraint::Kind::kGuard});
  EXPECT_EQ(AtSizes(graph, {{"n", 5}, {"m", 1}}).status().code(),
            absl::StatusCode::kFailedPrecondition);
}

TEST_F(OpenSizes, ACallStaysWithinTheLimits) {
  const Operand y = b_.Tile(Input("x", {n_}), {n_});
  EXPECT_EQ(Outcome(AtSizes(b_.Build({{"y", y}}).value(), {{"n", 1 << 16}})),
            "tile: float32[4294967296] has a dimension of 4294967296, but each "
            "must be from 1 to 2147483647");
}

TEST_F(OpenSizes, PruningKeepsTheInputThatSettlesASize) {
  Input("unread", {m_});
  Input("source", {n_});
  EXPECT_EQ(Outcome(Prune(b_.Build({{"y", b_.Range(n_, 2, -1)}}).value())),
            R"(%0 = input "source" : float32[n]
%1 = range(start=n, count=2, step=-1) : int64[2]
output "y" = %1
)");
}

}  // namespace
}  // namespace weldnn
