// Attention, spelled as exporters spell it.

#include <limits>

#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Operand AnyMask(Network& net, Operand scores) {
  const auto [type, shape] = net.TypeOf(scores);
  const auto keep = [&] {
    return net.In(AnyBroadcast(net, shape), DataType::kUint8, {0, 4});
  };
  const Operand lowest =
      net.Constant(type, type == DataType::kFloat16 ? -6e4 : -3.4e38);
  switch (net.Draw(0, 4)) {
    case 0:
      return net.Add(net.In(AnyBroadcast(net, shape), type), scores);
    case 1:
      return net.Where(keep(), scores, lowest);
    case 2:
      return net.Add(scores, net.Where(keep(), net.Constant(type, 0),
                                       net.Constant(type, -kInfinity)));
    case 3:
      return net.Tanh(scores);
    default:
      return scores;
  }
}

TEST(Differential, Attention) {
  CheckSeeds(36, [](Network& net) {
    const DataType type = AnyFloat(net);
    const int64_t batch = net.Draw(1, 2);
    const int64_t heads = net.Draw(1, 3);
    const auto queries = net.Pick<int64_t>({1, 5, 12, 43});
    const auto keys = net.Pick<int64_t>({2, 7, 16, 37, 130});
    const auto size = net.Pick<int64_t>({1, 5, 16, 40});
    const auto head = [&](int64_t length, int64_t width,
                          const std::vector<int64_t>& order) {
      return net.Transpose(net.In({batch, length, heads, width}, type, {-1, 1}),
                           {.permutation = order});
    };
    Operand q = head(queries, size, {0, 2, 1, 3});
    if (net.OneIn(2)) q = net.Mul(q, net.Constant(type, 0.3));
    Operand y = net.Matmul(q, head(keys, size, {0, 2, 3, 1}));
    y = AnyMask(net, y);
    const bool merges = net.OneIn(4);
    if (merges) y = net.Reshape(y, {batch * heads, queries, keys});
    y = net.Softmax(y, merges ? 2 : 3);
    if (net.OneIn(3)) y = net.Where(net.IsNaN(y), net.Constant(type, 0), y);
    y = net.Reshape(y, {batch, heads, queries, keys});
    y = net.Matmul(y,
                   head(keys, net.Pick<int64_t>({3, 8, 32, 43}), {0, 2, 1, 3}));
    if (net.OneIn(3)) y = net.Add(y, net.In(net.ShapeOf(y), type));
    return net.Transpose(y, {.permutation = std::vector<int64_t>{0, 2, 1, 3}});
  });
}

// Each query sees the keys up to its own, which is among the last ones.
Operand Causal(Network& net, const Dim& queries, const Dim& keys,
               int64_t share) {
  const Dim rows = queries * share;
  const Operand scores =
      net.Matmul(net.Reshape(net.In({2, queries, share, 32}), {2, rows, 32}),
                 net.Transpose(net.In({2, keys, 32}),
                               {.permutation = std::vector<int64_t>{0, 2, 1}}));
  const Operand places =
      net.CumulativeSum(net.In({keys}, DataType::kInt32, {1, 1}), 0);
  const Operand visible = net.LesserOrEqual(
      places,
      net.Reshape(net.In({2, queries, share}, DataType::kInt32, {1, 45}),
                  {2, rows, 1}));
  const Operand hidden = net.Constant(DataType::kFloat32, -kInfinity);
  return net.Matmul(net.Softmax(net.Where(visible, scores, hidden), 2),
                    net.In({2, keys, 48}));
}

TEST(Attention, FewQueriesAndHiddenKeys) {
  for (const int64_t share : {1, 3, 8}) {
    Network net(share);
    const Operand open = Causal(net, Dim::Named("n", {.hint = 9}),
                                Dim::Named("k", {.hint = 70}), share);
    net.CheckAt({open, Causal(net, 1, 37, share), Causal(net, 7, 5, share)},
                {{{"n", 1}, {"k", 3}},
                 {{"n", 1}, {"k", 67}},
                 {{"n", 2}, {"k", 32}},
                 {{"n", 13}, {"k", 100}}});
  }
}

enum class Hiding : uint8_t { kSelect, kAddLowest, kBoth, kAddAndZeroNaN };

// Each query sees a run of keys, which may be empty.
Operand Windowed(Network& net, const Dim& queries, const Dim& keys,
                 int64_t heads, Hiding hiding) {
  const auto number = [&](double x) {
    return net.Constant(DataType::kFloat32, x);
  };
  const Operand places =
      net.CumulativeSum(net.In({keys}, DataType::kInt32, {1, 1}), 0);
  const auto bound = [&](Range range) {
    return net.In({heads, queries, 1}, DataType::kInt32, range);
  };
  const Operand after = net.Greater(places, bound({20, 110}));
  const Operand before = net.Lesser(places, bound({90, 230}));
  const Operand both = net.LogicalAnd(after, before);
  const Operand lowest = number(std::numeric_limits<float>::lowest());
  Operand y =
      net.Matmul(net.In({heads, queries, 32}),
                 net.Transpose(net.In({heads, keys, 32}),
                               {.permutation = std::vector<int64_t>{0, 2, 1}}));
  if (hiding == Hiding::kSelect) y = net.Where(both, y, number(-kInfinity));
  if (hiding == Hiding::kAddLowest)
    y = net.Add(y, net.Where(both, number(0), lowest));
  if (hiding == Hiding::kBoth)
    y = net.Where(after, net.Where(before, y, lowest), lowest);
  if (hiding == Hiding::kAddAndZeroNaN)
    y = net.Add(net.Where(both, number(0), number(-kInfinity)), y);
  y = net.Softmax(y, 2);
  if (hiding == Hiding::kAddAndZeroNaN)
    y = net.Where(net.IsNaN(y), number(0), y);
  return net.Matmul(y, net.In({heads, keys, 16}));
}

TEST(Attention, KeysThatAreSkippedOrSplit) {
  for (const Hiding hiding : {Hiding::kSelect, Hiding::kAddLowest,
                              Hiding::kBoth, Hiding::kAddAndZeroNaN}) {
    Network net(static_cast<uint32_t>(hiding));
    const Operand open = Windowed(net, Dim::Named("n", {.hint = 1}),
                                  Dim::Named("k", {.hint = 70}), 3, hiding);
    net.CheckAt({open, Windowed(net, 2, 301, 6, hiding),
                 Windowed(net, 29, 259, 1, hiding)},
                {{{"n", 1}, {"k", 1}},
                 {{"n", 1}, {"k", 64}},
                 {{"n", 3}, {"k", 117}},
                 {{"n", 1}, {"k", 300}},
                 {{"n", 17}, {"k", 251}}});
  }
}

}  // namespace
}  // namespace weldnn::test
