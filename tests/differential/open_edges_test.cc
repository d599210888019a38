// The ends of open lines, rows and tiles: one program, at every short length.

#include <cstdint>
#include <utility>
#include <vector>

#include "base/dim.h"
#include "gtest/gtest.h"
#include "tests/differential/network.h"

namespace weldnn::test {
namespace {

using enum DataType;

class OpenEdges : public testing::Test, protected Network {
 protected:
  // The size that CheckLengths varies.
  static Dim Length(int64_t hint) { return Dim::Named("n", {.hint = hint}); }

  // Every length up to 18, then steps that meet each remainder of a vector.
  void CheckLengths(const std::vector<Operand>& outputs, int64_t longest) {
    std::vector<Sizes> calls;
    for (int64_t n = 1; n <= longest; n += n < 18 ? 1 : 7)
      calls.push_back({{"n", n}});
    CheckAt(outputs, calls);
  }

  Operand Depthwise(Operand x, int64_t channels, int64_t taps,
                    Conv2dOptions options) {
    options.groups = channels;
    return Conv2d(x, Weights({channels, 1, 2, taps}), options);
  }

  Operand Heads(const Dim& length, int64_t size) {
    return Transpose(In({1, length, 2, size}, kFloat32, {-1, 1}),
                     {.permutation = {0, 2, 1, 3}});
  }
  Operand Scores(const Dim& queries, const Dim& keys) {
    return Matmul(Heads(queries, 8),
                  Transpose(Heads(keys, 8), {.permutation = {0, 1, 3, 2}}));
  }
};

TEST_F(OpenEdges, OfWindowsAcrossChannels) {
  const Operand x = In({1, 2, Length(14), 9});
  constexpr InputLayout kNhwc = InputLayout::kNhwc;
  CheckLengths(
      {Depthwise(x, 9, 5, {.padding = {1, 0, 2, 2}, .input_layout = kNhwc}),
       Depthwise(x, 9, 3,
                 {.padding = {0, 0, 9, 4},
                  .strides = {1, 3},
                  .dilations = {1, 4},
                  .input_layout = kNhwc}),
       MaxPool2d(x, {.window_dimensions = {1, 3},
                     .padding = {0, 0, 1, 1},
                     .strides = {1, 2},
                     .layout = kNhwc})},
      60);
}

TEST_F(OpenEdges, OfWindowsAlongPlanes) {
  const Operand x = In({1, 2, 2, Length(200)});
  CheckLengths(
      {Depthwise(x, 2, 5, {.padding = {0, 1, 2, 2}}),
       Depthwise(x, 2, 2, {.padding = {0, 0, 5, 20}, .dilations = {1, 5}}),
       MaxPool2d(x, {.window_dimensions = {1, 3},
                     .padding = {0, 0, 1, 1},
                     .strides = {1, 2}})},
      150);
}

TEST_F(OpenEdges, OfRowsAndStrips) {
  const Dim n = Length(40);
  const Operand x = In({3, n});
  CheckLengths({Softmax(x, 1), Mul(Softmax(Neg(x), 0), In({3, 1})),
                ReduceProduct(In({2, n}, kFloat32, {0.9, 1.1}), {.axes = {1}}),
                ReduceSum(Tile(In({2, n}, kInt32), {1, 4}), {.axes = {1}}),
                ReduceSum(Mul(In({3, n, 16}), In({16})), {.axes = {0}}),
                CumulativeSum(In({3, n, 2}), 0)},
               150);
}

// A single running sum would be off by a part in a hundred.
TEST_F(OpenEdges, OfSumsFarLongerThanTheirHint) {
  const Operand x = In({Length(8), 2}, kFloat32, {0.1, 0.1});
  CheckAt({ReduceSum(x, {.axes = {0}})}, {{{"n", 1025}}, {{"n", 1 << 19}}});
}

// Each reshape makes the formulas of an index longer.
TEST_F(OpenEdges, OfManyReshapesThatDoNotCancel) {
  const Dim n = Length(6);
  Operand x = In({8, 2, n, 16});
  const auto shuffle = [&](const Dims& shape, std::vector<int64_t> order) {
    x = Transpose(Reshape(x, shape), {.permutation = std::move(order)});
  };
  shuffle({4, 4, 4 * n, 1, 1, 2, 1, 2}, {4, 1, 0, 7, 2, 5, 3, 6});
  shuffle({4, 2, 32 * n}, {2, 1, 0});
  shuffle({4 * n, 8, 8}, {1, 0, 2});
  shuffle({1, 2 * n, 8, 16}, {0, 2, 3, 1});
  const Dim start = weldnn::Max(FloorDiv(n, 2) - 1, 0);
  CheckLengths({Slice(Reshape(x, {n, 4, 4, 16}), {start, 0, 0, 0},
                      {n - start, 4, 4, 16})},
               9);
}

TEST_F(OpenEdges, OfSelfAttention) {
  const Dim n = Length(16);
  const Operand weights = Softmax(Add(Scores(n, n), In({n, n})), 3);
  CheckLengths({Matmul(Mul(weights, In({n})), Heads(n, 24))}, 70);
}

// Lanes beyond the keys must not count, however low the scores are.
TEST_F(OpenEdges, OfFewQueriesOverACache) {
  const Dim queries = Dim::Named("queries", {.hint = 1});
  const Dim keys = Length(100);
  const Operand scores =
      Where(In({keys}, kUint8, {0, 4}), Scores(queries, keys),
            Constant(kFloat32, -3e38));
  std::vector<Sizes> calls;
  for (const int64_t q : {1, 3, 4, 5, 9}) {
    for (const int64_t n : {1, 7, 16, 33, 150})
      calls.push_back({{"queries", q}, {"n", n}});
  }
  CheckAt({Matmul(Softmax(scores, 3), Heads(keys, 88))}, calls);
}

}  // namespace
}  // namespace weldnn::test
