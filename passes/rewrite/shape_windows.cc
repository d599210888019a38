#include "passes/rewrite/shape_windows.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;

Id DownAColumn(prim::Builder& b, prim::Node node) {
  const auto swapped = [](Dims shape, int axis) {
    std::swap(shape[axis], shape[axis + 1]);
    return shape;
  };
  const Id x = node.operands[0];
  const Id filter = node.operands[1];
  std::swap(WindowOf(node)[0], WindowOf(node)[1]);
  const Id y = b.Add(node.primitive,
                     {b.Transpose(x, {0, 2, 1, 3}),
                      b.Reshape(filter, swapped(b.shape(filter), 0))},
                     {node.type.data_type, swapped(node.shape(), 1)});
  return b.Transpose(y, {0, 2, 1, 3});
}

// In the order in which a transposed `x` lies in memory.
Id PadLines(prim::Builder& b, Id x, int64_t before, int64_t after,
            Number value) {
  const auto* view = b[x].As<prim::View>();
  prim::Permutation order = {0, 1, 2, 3};
  if (view != nullptr) order = AxisOrder(*view, b.shape(x)).value_or(order);
  const prim::Permutation back = prim::Inverse(order);
  return b.Transpose(
      b.Pad(b.Transpose(x, back), prim::Permute(Dims{0, 0, before, 0}, back),
            prim::Permute(Dims{0, 0, after, 0}, back), value),
      order);
}

Id WithStoredPadding(prim::Builder& b, prim::Node node) {
  prim::WindowAxis& x = WindowOf(node)[1];
  const Dim& width = b.shape(node.operands[0])[2];
  // A window may be far larger than any image.
  constexpr int64_t kAlwaysWorthIt = 256;
  if (x.phase_count() > 1 || x.max_taps() <= prim::kMaxUnrolledTaps ||
      x.reach() > std::max(kAlwaysWorthIt, Hint(width)) ||
      -x.first() >= x.reach())
    return b.Add(node);
  const Dim overhang = x.first() + ReachOf(x, node.shape()[2]) - width;
  int64_t after = 0;
  while (after < x.reach() && !IsAtMost(overhang, after))
    after += 1 + after / 2;
  if (!IsAtMost(overhang, after)) return b.Add(node);
  const int64_t before = std::max<int64_t>(-x.first(), 0);
  node.operands[0] = PadLines(b, node.operands[0], before, after,
                              IdentityOf(CombineOf(node), node.type.data_type));
  x.phases[0].first += before;
  return b.Add(node);
}

bool IsWorthSeparating(const prim::Node& node) {
  if (!node.Is<prim::Pool>() ||
      node.As<prim::Pool>()->combine != prim::Opcode::kMax)
    return false;
  constexpr int64_t kLeastOverlap = 4;
  return std::ranges::all_of(WindowOf(node), [](const prim::WindowAxis& axis) {
    return axis.max_taps() / kLeastOverlap >= axis.stride;
  });
}

Id Separated(prim::Builder& b, prim::Node node) {
  prim::Node down = node;
  WindowOf(down)[1] = prim::PointAxis();
  down.type.shape[2] = b.shape(node.operands[0])[2];
  node.operands[0] = b.Add(down);
  WindowOf(node)[0] = prim::PointAxis();
  return WithStoredPadding(b, node);
}

}  // namespace

prim::Graph ShapeWindows(const prim::Graph& graph) {
  return Rewrite(
      graph,
      [&](prim::Builder& b, const prim::Node& node,
          Id id) -> std::optional<Id> {
        if (IsWorthSeparating(node)) return Separated(b, node);
        if (IsChannelwise(graph, graph[id])) return WithStoredPadding(b, node);
        const bool is_signal =
            node.Is<prim::Conv>() && node.shape()[1] == 1 &&
            node.shape()[2] != 1 && b.shape(node.operands[0])[1] == 1 &&
            WindowOf(node)[0].phases == prim::PointAxis().phases;
        return is_signal ? std::optional(DownAColumn(b, node)) : std::nullopt;
      });
}

}  // namespace weldnn::passes
