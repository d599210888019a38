#include "graph/prim/contraction.h"

#include "base/arithmetic.h"

namespace weldnn::prim {

Contraction ContractionOf(const Graph& graph, const Node& node) {
  const Shape& shape = node.shape();
  const int64_t depth = graph[node.operands[0]].shape().back();
  if (!node.Is<Conv>()) {
    const int64_t rows = shape[shape.size() - 2];
    return {.batches = ElementCount(shape) / rows / shape.back(),
            .lines = rows,
            .columns = shape.back(),
            .depth = depth,
            .packed = node.Is<MatMul>() && node.As<MatMul>()->panel > 0};
  }
  const Conv& conv = *node.As<Conv>();
  if (const int64_t tile = conv.winograd; tile > 0) {
    return {
        .lines = shape[0] * CeilDiv(shape[1], tile) * CeilDiv(shape[2], tile),
        .columns = shape[3],
        .depth = depth,
        .points = (tile + 2) * (tile + 2),
        .packed = conv.panel > 0};
  }
  const auto& [y, x] = conv.window;
  return {.batches = shape[0],
          .phases = y.phase_count() * x.phase_count(),
          .lines = CeilDiv(shape[1], y.phase_count()),
          .line_rows = CeilDiv(shape[2], x.phase_count()),
          .groups = conv.groups,
          .columns = shape[3] / conv.groups,
          .depth = y.max_taps() * x.max_taps() * depth / conv.groups,
          .packed = conv.panel > 0};
}

Shape InputBox(const Graph& graph, const Node& node, int64_t lines) {
  const Shape& input = graph[node.operands[0]].shape();
  if (const auto* conv = node.As<Conv>()) {
    return {1, (lines - 1) * conv->window[0].stride + conv->window[0].reach(),
            input[2], input[3]};
  }
  Shape box(input.size() - 2, 1);
  box.insert(box.end(), {lines, input.back()});
  return box;
}

}  // namespace weldnn::prim
