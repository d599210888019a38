// A graph with open sizes is settled and decomposed once, and then computes
// what the reference evaluator does at each size: as primitives, and compiled.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/constraint.h"
#include "base/dim.h"
#include "base/status.h"
#include "gmock/gmock.h"
#include "graph/reference/evaluate.h"
#include "graph/sizes.h"
#include "graph/verify.h"
#include "gtest/gtest.h"
#include "passes/decompose/decompose.h"
#include "passes/operators/fold_operators.h"
#include "passes/operators/limits.h"
#include "passes/operators/merge_sizes.h"
#include "passes/operators/settle_sizes.h"
#include "tests/conformance/compare.h"
#include "tests/differential/variants.h"
#include "tests/passes/decompose/interpreter.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using conformance::Tolerance;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum DataType;

constexpr Tolerance kExact = {Tolerance::Metric::kUlp, 0};
constexpr Tolerance kClose = {Tolerance::Metric::kAbsolute, 5e-5};

class OpenSizesTest : public testing::Test {
 protected:
  int64_t Pick(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  Shape Picks(int64_t low, int64_t high) {
    return {Pick(low, high), Pick(low, high)};
  }
  // Integers reach beyond the extents of a call, on both sides.
  Tensor Random(const TensorType& type) {
    Tensor tensor = Tensor::Zeros(type).value();
    for (int64_t i = 0; i < type.element_count(); ++i) {
      const Number value =
          IsFloat(type.data_type)
              ? Number(static_cast<double>(Pick(-999, 999)) / 1000)
              : Number(Pick(-12, 12));
      tensor.Set(i, value.CastTo(type.data_type));
    }
    return tensor;
  }
  Operand In(const Dims& shape, DataType type = kFloat32) {
    return b_.Input(absl::StrCat("x", inputs_++), type, shape);
  }
  Operand Weights(const Shape& shape) {
    return b_.Constant(Random({kFloat32, shape}));
  }
  // A value whose extent along `axis` is `extent` in each call, but is another
  // formula, and one that no merging undoes.
  Operand Respelled(Dims shape, int axis, DataType type = kFloat32) {
    const Dim extent = shape[axis];
    Dims sizes = shape;
    sizes[axis] = FloorDiv(extent, 2) + CeilDiv(extent, 2);
    shape[axis] =
        Dim::Named("room", {.min = kLargest * 4, .max = kLargest * 4 + 1});
    return b_.Slice(In(shape, type), Dims(shape.size()), sizes);
  }

  // Takes the graph so far through the passes, and starts a new one.
  absl::Status Settle(const std::vector<Operand>& results) {
    NamedOperands outputs;
    for (const Operand result : results)
      outputs.emplace_back(absl::StrCat("y", outputs.size()), result);
    WELDNN_ASSIGN_OR_RETURN(built_, std::exchange(b_, {}).Build(outputs));
    guards_.clear();
    WELDNN_ASSIGN_OR_RETURN(settled_, passes::MergeSizes(built_));
    WELDNN_ASSIGN_OR_RETURN(settled_, passes::FoldOperators(settled_));
    WELDNN_ASSIGN_OR_RETURN(
        settled_, passes::SettleSizes(settled_, SymbolsOf(built_), guards_));
    WELDNN_RETURN_IF_ERROR(Verify(settled_));
    return passes::CheckOperators(settled_);
  }
  const Dims& SettledShape(int output = 0) const {
    return settled_.values[settled_.outputs[output].value].type.shape;
  }
  std::vector<std::string> Guards() const {
    std::vector<std::string> lines;
    for (const Constraint& guard : guards_) {
      EXPECT_TRUE(guard.kind == Constraint::Kind::kGuard &&
                  guard.HoldsAtHints());
      EXPECT_FALSE(guard.IsCertain());
      lines.push_back(absl::StrCat(guard.ToString(), ": ", guard.reason));
    }
    return lines;
  }

  // Sizes are drawn until the graph takes them. They are the smallest first.
  void Check(const std::vector<Operand>& results,
             const Tolerance& tolerance = kClose) {
    SCOPED_TRACE(absl::StrCat("graph ", checked_++));
    ASSERT_EQ(Settle(results), absl::OkStatus());
    ASSERT_THAT(Guards(), IsEmpty());
    const prim::Graph decomposed = Decompose(settled_);
    const absl::StatusOr<Program> program = test::CompileChecked(built_, {});
    ASSERT_EQ(program.status(), absl::OkStatus());
    int calls = 0;
    for (int draw = 0; calls < kCalls; ++draw) {
      ASSERT_LT(draw, 10000);
      Sizes sizes;
      for (const auto& [name, options] : SymbolsOf(built_))
        sizes[name] = std::max(options.min, draw == 0 ? 1 : Pick(1, kLargest));
      const absl::StatusOr<Graph> fixed = AtSizes(built_, sizes);
      if (!fixed.ok()) continue;
      ++calls;
      SCOPED_TRACE(absl::StrJoin(sizes, " ", absl::PairFormatter("=")));
      std::vector<Tensor> inputs;
      for (const NamedValue& input : fixed->inputs)
        inputs.push_back(Random(fixed->values[input.value].type.fixed()));
      const std::vector<Tensor> expected =
          EvaluateReference(*fixed, inputs).value();
      Compare(Interpret(decomposed, sizes, inputs), expected, tolerance);
      SCOPED_TRACE("compiled");
      const auto actual = test::RunChecked(*program, inputs);
      ASSERT_EQ(actual.status(), absl::OkStatus());
      Compare(*actual, expected, tolerance);
    }
  }

  GraphBuilder b_;
  Graph built_;
  Graph settled_;
  const Dim n_ = Dim::Named("n");
  const Dim h_ = Dim::Named("h");
  const Dim w_ = Dim::Named("w");
  const Dim k_ = Dim::Named("k");

 private:
  static constexpr int64_t kLargest = 9;
  static constexpr int kCalls = 6;

  static void Compare(std::vector<Tensor> actual,
                      const std::vector<Tensor>& expected,
                      const Tolerance& tolerance) {
    for (size_t i = 0; i < expected.size(); ++i) {
      const TensorType& type = expected[i].type;
      if (BitWidth(type.data_type) == 4 &&
          actual[i].data.size() == type.byte_size())
        actual[i].type = type;
      ASSERT_EQ(ToString(actual[i].type), ToString(type));
      EXPECT_EQ(
          conformance::Compare(tolerance, actual[i],
                               [&](int64_t k) { return expected[i].Get(k); }),
          absl::OkStatus())
          << "output " << i;
    }
  }

  std::vector<Constraint> guards_;
  int inputs_ = 0;
  int checked_ = 0;
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): repeatable.
  std::mt19937_64 random_{1};
};

TEST_F(OpenSizesTest, Movement) {
  Operand x = In({h_, w_});
  Check(
      {b_.Reverse(x), b_.Tile(x, {2, h_}), b_.Triangular(x, {.diagonal = 1}),
       b_.Reshape(x, {w_ * h_}), b_.Expand(x, {h_, h_, w_}),
       b_.Concat({x, b_.Tile(x, {3, 1})}, 0),
       b_.Slice(x, {h_ - 1, 0}, {1, w_}, {.strides = Shape{1, 2}}),
       b_.Pad(x, {w_, 1}, {0, h_}, {.mode = PaddingMode::kEdge}),
       b_.Pad(x, {h_ - 1, 0}, {0, w_ - 1}, {.mode = PaddingMode::kReflection})},
      kExact);
  Check(b_.Split(In({h_, w_}), Dims{FloorDiv(h_, 2), 1, CeilDiv(h_, 2) - 1}),
        kExact);
  x = In({h_}, kInt64);
  Check({b_.Add(x, b_.Range(0, h_)), b_.Range(h_, 3, -2), b_.Range(-h_, h_, 0),
         b_.Slice(Weights({9}), {h_ - 1}, {1})},
        kExact);
}

TEST_F(OpenSizesTest, Indexing) {
  for (const DataType type : {kInt32, kUint32, kInt64}) {
    const Operand x = In({h_, 2, w_});
    const Operand along = In({h_, 2, k_}, type);
    const Operand places = In({k_, 2}, type);
    std::vector<Operand> results = {
        b_.Gather(x, places, {.axis = 2}),
        b_.GatherElements(x, along, {.axis = 2}),
        b_.GatherND(x, In({k_, 3}, type)),
        b_.ScatterElements(x, along, In({h_, 2, k_}), {.axis = 2}),
        b_.ScatterND(x, places, In({k_, w_}))};
    for (const int index : {0, 3, -1, -4})
      results.push_back(b_.Gather(x, b_.Constant(type, index)));
    Check(results, kExact);
  }
}

TEST_F(OpenSizesTest, ReductionsAndNormalizations) {
  const Operand x = In({2, k_, h_, w_});
  Check({b_.ReduceMean(x, {.axes = Shape{0, 2, 3}}), b_.ReduceLogSumExp(x),
         b_.ArgMax(x, 3), b_.Softmax(x, 2),
         b_.CumulativeSum(x, 2, {.exclusive = true, .reversed = true}),
         b_.InstanceNormalization(x, {.scale = In({k_}), .epsilon = 0.1}),
         b_.LayerNormalization(x, {.axes = Shape{3}, .epsilon = 0.1})});
}

TEST_F(OpenSizesTest, Quantization) {
  for (const DataType type : {kInt8, kUint4}) {
    for (const Dims& blocks :
         {Dims{1, 1}, Dims{h_, 1}, Dims{k_, w_}, Dims{1, k_}}) {
      Check({b_.QuantizeLinear(b_.Tile(In({h_, w_}), {1, 3}), In(blocks),
                               In(blocks, type)),
             b_.DequantizeLinear(In({h_, w_}, type), In(blocks),
                                 In(blocks, type))},
            kExact);
    }
  }
}

TEST_F(OpenSizesTest, Resampling) {
  for (const Dims& sizes : {Dims{k_, n_}, Dims{4 * h_, w_ * k_}, Dims{h_, 5},
                            Dims{1, CeilDiv(w_, 2)}}) {
    for (const std::string mode : {"nearest-neighbor", "linear"}) {
      Attributes options = {{"mode", mode}};
      options.SetSizes("sizes", sizes);
      Check({b_.Apply(Op::kResample2d,
                      {b_.Concat({In({1, 2, h_, w_}), In({1, 2, h_, w_})}, 2)},
                      options)[0],
             In({k_, n_})},
            mode == "linear" ? kClose : kExact);
    }
  }
}

TEST_F(OpenSizesTest, Windows) {
  for (int i = 0; i < 24; ++i) {
    Attributes options = {{"strides", Picks(1, 3)}, {"dilations", Picks(1, 2)}};
    const std::vector<Dim> choices = {0, 0, 1, 3, Mod(h_, 2), Mod(w_, 3)};
    Dims padding(4);
    for (Dim& side : padding) side = i % 4 == 0 ? 0 : choices[Pick(0, 5)];
    options.SetSizes("padding", padding);
    const Shape taps = Picks(1, 3);
    const Operand x = In({n_, 2, h_, w_});
    const Operand filter = Weights({2, 2, taps[0], taps[1]});
    std::vector<Operand> results;
    for (const Op op : {Op::kConv2d, Op::kConvTranspose2d})
      results.push_back(b_.Apply(op, {x, filter, Weights({2})}, options)[0]);
    options.Set("windowDimensions", taps);
    options.Set("outputShapeRounding", i % 3 == 0 ? "ceil" : "floor");
    for (const Op op : {Op::kAveragePool2d, Op::kL2Pool2d, Op::kMaxPool2d})
      results.push_back(b_.Apply(op, {x}, options)[0]);
    Check(results);
  }
}

TEST_F(OpenSizesTest, PoolsOfWholeAxes) {
  Attributes columns = {{"padding", Shape{0, 0, 1, 1}}};
  columns.SetSizes("windowDimensions", {h_, 3});
  for (const Op op : {Op::kAveragePool2d, Op::kL2Pool2d, Op::kMaxPool2d}) {
    Check({b_.Apply(op, {In({2, k_, h_, w_})})[0],
           b_.Apply(op, {In({2, 3, h_, w_})}, columns)[0]});
  }
}

TEST_F(OpenSizesTest, ProductsAndRecurrences) {
  Check({b_.Matmul(In({n_, h_, k_}), In({n_, k_, w_})),
         b_.Matmul(In({n_, h_, k_}), In({k_, w_})),
         b_.Gemm(In({k_, h_}), In({k_, w_}),
                 {.c = In({w_}), .a_transpose = true})});
  Check(b_.Gru(
      In({h_, n_, k_}), In({2, 6, k_}), Weights({2, 6, 2}), h_, 2,
      {.return_sequence = true, .direction = RecurrentDirection::kBoth}));
  Check(
      b_.Lstm(In({h_, n_, 3}), Weights({1, 8, 3}), Weights({1, 8, 2}), h_, 2,
              {.initial_cell_state = In({1, n_, 2}), .return_sequence = true}));
}

TEST_F(OpenSizesTest, SetsAndLocalResponses) {
  for (const int64_t hint : {2, 300}) {
    for (const int64_t axis : {1, 3}) {
      Dims shape = {n_, Dim::Named("h", {.hint = hint}),
                    Dim::Named("w", {.hint = hint})};
      shape.insert(shape.begin() + axis, 4);
      const Operand x = In(shape);
      const Operand dy = b_.Linear(In(shape), {.alpha = 0.05});
      const std::vector<Operand> batch =
          b_.BatchNormalizationTraining(x, {.axis = axis, .epsilon = 0.1});
      const std::vector<Operand> group = b_.GroupNormalizationTraining(
          x, 2, {.scale = Weights({4}), .axis = axis, .epsilon = 0.1});
      Check({batch[0], group[0],
             b_.BatchNormalizationBackward(dy, x, batch[1], batch[2],
                                           {.axis = axis, .epsilon = 0.1})[0],
             b_.GroupNormalizationBackward(dy, x, group[1], group[2], 2,
                                           {.axis = axis, .epsilon = 0.1})[0]});
    }
  }
  for (const int64_t size : {4, 12, 1 << 30}) {
    for (const std::string region : {"across", "within"}) {
      const Attributes options = {
          {"size", size}, {"region", region}, {"alpha", Number(1)}};
      const Operand x = In({1, k_, h_, 3});
      Check({b_.Apply(Op::kLocalResponseNormalization, {x}, options)[0],
             b_.Apply(Op::kLocalResponseNormalizationBackward,
                      {In({1, k_, h_, 3}), x}, options)[0]});
    }
  }
}

TEST_F(OpenSizesTest, EqualExtentsWithOtherFormulas) {
  const Operand x = In({h_, w_});
  const Operand y = Respelled({h_, w_}, 0);
  const Operand along = Respelled({h_, w_}, 0, kInt32);
  Check(
      {b_.Sub(y, x), b_.Where(b_.Lesser(x, y), y, x), b_.Concat({y, x}, 1),
       b_.Matmul(b_.Transpose(x), y), b_.GatherElements(x, along, {.axis = 1}),
       b_.ScatterElements(x, along, x, {.axis = 1}),
       b_.LayerNormalization(
           x, {.scale = Respelled({h_}, 0), .axes = Shape{0}, .epsilon = 0.1}),
       b_.Gru(In({w_, h_, 3}), Weights({1, 6, 3}), Weights({1, 6, 2}), w_, 2,
              {.initial_hidden_state = Respelled({1, h_, 2}, 1)})[0]});
}

TEST_F(OpenSizesTest, EquatedSymbolsMerge) {
  const Dim hinted = Dim::Named("z", {.hint = 7});
  ASSERT_EQ(Settle({b_.Add(In({n_, k_}), In({hinted, 5}))}), absl::OkStatus());
  EXPECT_EQ(SettledShape(), (Dims{hinted, 5}));
  EXPECT_THAT(Guards(), IsEmpty());

  const Operand mask = In({k_});
  Check({mask, b_.Add(b_.Concat({In({h_}), In({w_})}, 0), mask)});
  EXPECT_EQ(SettledShape().ToString(), (Dims{h_ + w_}).ToString());

  const Operand x = In({n_, h_});
  Check({x, b_.Reshape(x, {n_, 2, 3})});
  EXPECT_EQ(SettledShape(), (Dims{n_, 6}));
}

TEST_F(OpenSizesTest, BoundsNarrowToWhatTheModelDemands) {
  const Operand x = In({1, 1, h_, Dim::Named("w", {.hint = 5})});
  ASSERT_EQ(Settle({x, b_.Conv2d(x, Weights({1, 1, 100, 9})),
                    b_.Slice(Weights({512}), {0}, {h_})}),
            absl::OkStatus());
  EXPECT_EQ(LowerBound(SettledShape()[2]), 100);
  EXPECT_EQ(UpperBound(SettledShape()[2]), 512);
  EXPECT_EQ(Hint(SettledShape(1)), (Shape{1, 1, 1, 1}));
}

TEST_F(OpenSizesTest, HintsThatBreakADemandMove) {
  ASSERT_EQ(Settle({b_.Slice(In({h_}), {w_}, {h_ - w_}), In({w_})}),
            absl::OkStatus());
  EXPECT_GE(Hint(SettledShape()[0]), 1);
}

TEST_F(OpenSizesTest, DemandsThatConflictAreAnError) {
  const Operand x = In({n_});
  EXPECT_THAT(
      Settle({b_.Add(x, Weights({3})), b_.Mul(x, Weights({4}))}).message(),
      HasSubstr("no sizes can meet all conditions: mul"));
}

TEST_F(OpenSizesTest, ChannelsAndFiltersAreFixedBehindGuards) {
  const auto conv = [&](const Dim& channels, const Dim& taps) {
    return Settle({b_.Conv2d(In({n_, channels, h_, 8}), In({4, k_, 1, taps}),
                             {.label = "stem"})});
  };
  const Dim c = Dim::Named("c", {.hint = 3});
  ASSERT_EQ(conv(c, Dim::Named("t", {.hint = 2})), absl::OkStatus());
  EXPECT_THAT(Guards(),
              ElementsAre("c == 3: conv2d [stem] needs a fixed channel count",
                          "t == 2: conv2d [stem] needs a fixed filter shape"));
  EXPECT_EQ(SettledShape(), (Dims{n_, 4, h_, 7}));
  EXPECT_EQ(conv(c, w_).message(),
            "conv2d [stem] needs a fixed filter shape, so the open size \"w\" "
            "must be given a value");
  EXPECT_THAT(conv(c, Dim::Named("t", {.hint = 9})).message(),
              HasSubstr("\"t\" is 9, but must be from 1 to 8"));

  // The model's own demand needs no guard, and no hint.
  EXPECT_EQ(Settle({b_.Conv2d(In({n_, k_, h_, w_}), Weights({4, 3, 1, 1}))}),
            absl::OkStatus());
  EXPECT_THAT(Guards(), IsEmpty());
}

}  // namespace
}  // namespace weldnn
