#include "graph/prim/contraction.h"

#include <algorithm>

#include "base/dim.h"
#include "graph/prim/windows.h"

namespace weldnn::prim {

std::array<WinogradAxis, 2> WinogradAxes(const Conv& conv) {
  const auto along = [&](const WindowAxis& axis) {
    const int64_t tile =
        conv.winograd > 0 && axis.max_taps() > 1 ? conv.winograd : 1;
    return WinogradAxis{tile, tile + axis.max_taps() - 1};
  };
  return {along(conv.window[0]), along(conv.window[1])};
}

Contraction ContractionOf(const Graph& graph, const Node& node) {
  const Dims& shape = node.shape();
  const Dims& input = graph[node.operands[0]].shape();
  const MatMul::Blocks blocks =
      node.Is<MatMul>() ? node.As<MatMul>()->blocks : MatMul::Blocks();
  const Factors factors = {graph[node.operands[0]].type.data_type,
                           blocks.length > 0
                               ? blocks.weights
                               : graph[node.operands[1]].type.data_type};
  const int64_t groups = node.Is<Conv>() ? node.As<Conv>()->groups : 1;
  const Dim depth = CeilDiv(FloorDiv(input.back(), groups), factors.per_word());
  if (!node.Is<Conv>()) {
    return {.batches = Product(Dims(shape.begin(), shape.end() - 2)),
            .lines = shape[shape.size() - 2],
            .columns = node.Is<Attention>()
                           ? graph[node.operands[1]].shape().back()
                           : shape.back(),
            .depth = depth,
            .packed = node.Is<MatMul>() && node.As<MatMul>()->panel > 0,
            .factors = factors,
            .block_steps = blocks.length / factors.per_word()};
  }
  const Conv& conv = *node.As<Conv>();
  if (conv.winograd > 0) {
    const auto [down, across] = WinogradAxes(conv);
    return {.lines = shape[0] * CeilDiv(shape[1], down.tile) *
                     CeilDiv(shape[2], across.tile),
            .groups = conv.groups,
            .columns = FloorDiv(shape[3], conv.groups),
            .depth = depth,
            .points = down.side * across.side,
            .packed = conv.panel > 0,
            .factors = factors};
  }
  const auto& [y, x] = conv.window;
  return {.batches = shape[0],
          .phases = y.phase_count() * x.phase_count(),
          .lines = CeilDiv(shape[1], y.phase_count()),
          .line_rows = CeilDiv(shape[2], x.phase_count()),
          .groups = conv.groups,
          .columns = FloorDiv(shape[3], conv.groups),
          .depth = y.max_taps() * x.max_taps() * depth,
          .packed = conv.panel > 0,
          .factors = factors};
}

Contraction WithFactors(Contraction work, const Factors& factors) {
  work.depth =
      CeilDiv(work.depth * work.factors.per_word(), factors.per_word());
  work.factors = factors;
  return work;
}

Dim FewQueriesMargin(const Dim& queries, const Dim& keys) {
  // With as many queries as keys, a few would be over at once anyway.
  if (queries == keys) return 0;
  const int64_t share = queries.is_number() ? 1 : CommonFactor(queries);
  return std::max<int64_t>(share, Attention::kFewQueries) + 1 - queries;
}

Dims InputBox(const Graph& graph, const Node& node, const Dim& lines) {
  const Dims& input = graph[node.operands[0]].shape();
  if (const auto* conv = node.As<Conv>()) {
    return {1, ReachOf(conv->window[0], lines), input[2], input[3]};
  }
  Dims box(input.size() - 2, Dim(1));
  box.insert(box.end(), {lines, input.back()});
  return box;
}

}  // namespace weldnn::prim
