// Decomposed graphs compute what the reference evaluator does.

#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/element.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "ops/op_table.h"
#include "tests/conformance/compare.h"
#include "tests/conformance/harness.h"
#include "tests/passes/decompose/interpreter.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using conformance::Tolerance;
using enum DataType;

const bool kConformance = conformance::RegisterCases(
    "Decomposed", "conformance/compute", RunDecomposed);
const bool kNormalization = conformance::RegisterCases(
    "DecomposedNormalization", "normalization/cases", RunDecomposed);

constexpr Tolerance kExact = {Tolerance::Metric::kUlp, 0};
constexpr Tolerance kFewUlps = {Tolerance::Metric::kUlp, 4};
constexpr Tolerance kClose = {Tolerance::Metric::kAbsolute, 1e-5};

class ResultsTest : public testing::Test {
 protected:
  // From `low` to `high`, both included.
  int64_t Pick(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  std::vector<int64_t> Picks(size_t count, int64_t low, int64_t high) {
    std::vector<int64_t> picks(count);
    for (int64_t& pick : picks) pick = Pick(low, high);
    return picks;
  }
  bool Flip() { return Pick(0, 1) == 1; }

  Operand Filled(const TensorType& type, absl::FunctionRef<Number()> element) {
    Tensor tensor = Tensor::Zeros(type).value();
    for (int64_t i = 0; i < type.element_count(); ++i) tensor.Set(i, element());
    return b_.Constant(tensor);
  }
  Operand Floats(const Shape& shape, DataType type = kFloat32) {
    return Filled({type, shape},
                  [&] { return static_cast<double>(Pick(-999, 999)) / 1000; });
  }
  std::optional<Operand> MaybeFloats(const Shape& shape) {
    return Flip() ? std::optional(Floats(shape)) : std::nullopt;
  }
  // Small values, the ends of the type's range, and NaN.
  Operand Awkward(const TensorType& type) {
    const std::vector<Number> values = {0,
                                        1,
                                        -1,
                                        2,
                                        -3,
                                        2.5,
                                        -0.5,
                                        100,
                                        NAN,
                                        Lowest(type.data_type),
                                        Highest(type.data_type)};
    return Filled(type,
                  [&] { return values[Pick(0, std::ssize(values) - 1)]; });
  }

  // Checks the graph so far, with its constants and with inputs in their place,
  // and starts a new one. Options drawn at random may have been refused.
  void Check(const std::vector<Operand>& results, const Tolerance& tolerance) {
    NamedOperands outputs;
    for (const Operand result : results) {
      outputs.emplace_back(absl::StrCat("y", outputs.size()), result);
    }
    const absl::StatusOr<Graph> graph = b_.Build(outputs);
    b_ = {};
    if (!graph.ok()) return;
    SCOPED_TRACE(absl::StrCat("graph ", checked_++, ", ",
                              Name(graph->nodes.back().op), " of ",
                              graph->values.front().type));
    const std::vector<Tensor> expected = EvaluateReference(*graph, {}).value();
    for (const conformance::Runner& run :
         {conformance::Runner(RunDecomposed),
          conformance::WithConstantsAsInputs(RunDecomposed)}) {
      const std::vector<Tensor> actual = run(*graph, {}).value();
      for (size_t i = 0; i < expected.size(); ++i) {
        ASSERT_EQ(ToString(actual[i].type), ToString(expected[i].type));
        EXPECT_EQ(
            conformance::Compare(tolerance, actual[i],
                                 [&](int64_t k) { return expected[i].Get(k); }),
            absl::OkStatus());
      }
    }
  }

  GraphBuilder b_;
  int checked_ = 0;

 private:
  std::mt19937_64 random_{
      1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable.
};

// Tries every operator on one or two operands alone; those that need more, or
// another type, are refused.
TEST_F(ResultsTest, DefaultOptionsOnAwkwardValues) {
  for (const OpInfo& info : OpTable()) {
    for (const DataType type : kDataTypes) {
      std::vector<std::optional<Operand>> arguments = {
          Awkward({type, {40, 3}})};
      if (info.operands.size() == 2)
        arguments.emplace_back(Awkward({type, {40, 3}}));
      Attributes attributes;
      if (info.FindAttribute("axis") != nullptr)
        attributes.Set("axis", int64_t{1});
      if (info.FindAttribute("axes") != nullptr)
        attributes.Set("axes", Shape{1});
      Check(b_.Apply(info.op, arguments, attributes),
            IsFloat(type) ? kFewUlps : kExact);
    }
  }
  EXPECT_GT(checked_, 250);
}

TEST_F(ResultsTest, Casts) {
  for (const DataType from : kDataTypes) {
    for (const DataType to : kDataTypes) {
      Check({b_.Cast(Awkward({from, {60}}), to)}, kExact);
    }
  }
  EXPECT_GE(checked_, 64);
}

TEST_F(ResultsTest, BlockwiseQuantization) {
  for (const DataType type : kDataTypes) {
    for (const DataType real : {kFloat32, kFloat16}) {
      const Shape shape = {3, 9, 5};
      const Shape blocks = {1, 3, 5};
      const auto scale = [&] {
        return Filled({real, blocks},
                      [&] { return static_cast<double>(Pick(1, 9)) / 8; });
      };
      Check({b_.QuantizeLinear(Awkward({real, shape}), scale(),
                               Awkward({type, blocks}))},
            kExact);
      Check({b_.DequantizeLinear(Awkward({type, shape}), scale(),
                                 Awkward({type, blocks}))},
            kFewUlps);
    }
  }
  EXPECT_GE(checked_, 20);
}

TEST_F(ResultsTest, IndicesOutOfRange) {
  for (const DataType type : {kInt32, kUint32, kInt64}) {
    const auto data = [&] { return Floats({4, 3, 5}, kFloat16); };
    Check({b_.Gather(data(), Awkward({type, {6, 7}}), {.axis = 1})}, kExact);
    Check({b_.GatherElements(data(), Awkward({type, {4, 3, 9}}), {.axis = 2})},
          kExact);
    Check({b_.GatherND(data(), Awkward({type, {6, 7, 2}}))}, kExact);
    Check({b_.GatherND(data(), Awkward({type, {3}}))}, kExact);
    Check({b_.ScatterElements(data(), Awkward({type, {2, 3, 5}}),
                              Floats({2, 3, 5}, kFloat16))},
          kExact);
    Check({b_.ScatterND(data(), Awkward({type, {2, 7, 2}}),
                        Floats({2, 7, 5}, kFloat16))},
          kExact);
  }
  EXPECT_EQ(checked_, 18);
}

TEST_F(ResultsTest, Convolutions) {
  for (int i = 0; i < 300; ++i) {
    const int64_t groups = Pick(1, 3);
    const int64_t in = Pick(1, 2);
    const int64_t out = Pick(1, 2);
    const auto image = [&] {
      return Floats({2, groups * in, Pick(1, 6), Pick(1, 6)});
    };
    Check(
        {b_.Conv2d(image(), Floats({groups * out, in, Pick(1, 3), Pick(1, 3)}),
                   {.padding = Picks(4, 0, 3),
                    .strides = Picks(2, 1, 3),
                    .dilations = Picks(2, 1, 2),
                    .groups = groups,
                    .bias = MaybeFloats({groups * out})})},
        kClose);
    Check({b_.ConvTranspose2d(
              image(), Floats({groups * in, out, Pick(1, 4), Pick(1, 4)}),
              {.padding = Picks(4, 0, 3),
               .strides = Picks(2, 1, 6),
               .dilations = Picks(2, 1, 4),
               .output_padding = Picks(2, 0, 1),
               .groups = groups,
               .bias = MaybeFloats({groups * out})})},
          kClose);
  }
  EXPECT_GT(checked_, 400);
}

TEST_F(ResultsTest, PoolsWithWindowsInThePadding) {
  for (int i = 0; i < 200; ++i) {
    const Operand x = Floats(Picks(4, 1, 5));
    const Pool2dOptions options = {
        .window_dimensions = Picks(2, 1, 4),
        .padding = Picks(4, 0, 3),
        .strides = Picks(2, 1, 4),
        .dilations = Picks(2, 1, 2),
        .layout = Flip() ? InputLayout::kNchw : InputLayout::kNhwc,
        .output_shape_rounding =
            Flip() ? RoundingType::kFloor : RoundingType::kCeil};
    Check({b_.AveragePool2d(x, options), b_.L2Pool2d(x, options),
           b_.MaxPool2d(x, options)},
          kClose);
  }
  EXPECT_GT(checked_, 100);
}

TEST_F(ResultsTest, Resampling) {
  for (int i = 0; i < 200; ++i) {
    const int64_t first = Pick(0, 3);
    Check({b_.Resample2d(Floats(Picks(4, 1, 6)),
                         {.mode = Flip() ? InterpolationMode::kLinear
                                         : InterpolationMode::kNearestNeighbor,
                          .sizes = Picks(2, 1, 12),
                          .axes = {first, (first + Pick(1, 3)) % 4}})},
          kClose);
  }
  EXPECT_EQ(checked_, 200);
}

TEST_F(ResultsTest, CumulativeSums) {
  for (int i = 0; i < 30; ++i) {
    Check({b_.CumulativeSum(Floats(Picks(3, 1, 3)), Pick(0, 2),
                            {.exclusive = Flip(), .reversed = Flip()})},
          kClose);
  }
  EXPECT_EQ(checked_, 30);
}

TEST_F(ResultsTest, MatmulBroadcastsEitherBatch) {
  for (int i = 0; i < 30; ++i) {
    const auto batch = [&](int64_t rows, int64_t columns) {
      Shape shape = Picks(Pick(0, 2), 1, 2);
      shape.insert(shape.end(), {rows, columns});
      return Floats(shape);
    };
    Check({b_.Matmul(batch(3, 4), batch(4, 2))}, kClose);
  }
  EXPECT_EQ(checked_, 30);
}

TEST_F(ResultsTest, RecurrentNetworks) {
  for (int i = 0; i < 60; ++i) {
    const auto direction = static_cast<RecurrentDirection>(Pick(0, 2));
    const int64_t d = direction == RecurrentDirection::kBoth ? 2 : 1;
    const int64_t steps = Pick(1, 4);
    const int64_t batch = Pick(1, 2);
    const int64_t n = Pick(1, 3);
    Check(b_.Gru(Floats({steps, batch, 5}), Floats({d, 3 * n, 5}),
                 Floats({d, 3 * n, n}), steps, n,
                 {.bias = MaybeFloats({d, 3 * n}),
                  .recurrent_bias = MaybeFloats({d, 3 * n}),
                  .initial_hidden_state = MaybeFloats({d, batch, n}),
                  .reset_after = Flip(),
                  .return_sequence = Flip(),
                  .direction = direction,
                  .layout =
                      Flip() ? GruWeightLayout::kZrn : GruWeightLayout::kRzn}),
          kClose);
    Check(b_.Lstm(Floats({steps, batch, 5}), Floats({d, 4 * n, 5}),
                  Floats({d, 4 * n, n}), steps, n,
                  {.bias = MaybeFloats({d, 4 * n}),
                   .recurrent_bias = MaybeFloats({d, 4 * n}),
                   .peephole_weight = MaybeFloats({d, 3 * n}),
                   .initial_hidden_state = MaybeFloats({d, batch, n}),
                   .initial_cell_state = MaybeFloats({d, batch, n}),
                   .return_sequence = Flip(),
                   .direction = direction,
                   .layout = Flip() ? LstmWeightLayout::kIofg
                                    : LstmWeightLayout::kIfgo}),
          kClose);
  }
  EXPECT_EQ(checked_, 120);
}

}  // namespace
}  // namespace weldnn
