#include "codegen/evaluation/positions.h"

#include <algorithm>

#include "base/strides.h"
#include "graph/prim/kernel.h"
#include "graph/prim/traits.h"
#include "graph/prim/views.h"

namespace weldnn::codegen {

using prim::Id;
using prim::Node;

Positions::Positions(const prim::Graph& graph, Indexer& indexer)
    : graph_(graph), indexer_(indexer), follows_anchor_(graph.size()) {
  for (Id id = 0; id < graph.size(); ++id) {
    follows_anchor_[id] = IsAnchor(graph[id]) ||
                          std::ranges::any_of(graph[id].operands, [&](Id x) {
                            return follows_anchor_[x];
                          });
  }
}

Position Positions::OfOperand(const Node& node,
                              const Position& position) const {
  const Shape& shape = graph_[node.operands[0]].shape();
  if (node.Is<prim::Reshape>())
    return indexer_.Locate(
        indexer_.Dot(position, RowMajorStrides(node.shape())), shape);
  if (const auto* pad = node.As<prim::Pad>()) {
    Position source = position;
    for (size_t axis = 0; axis < shape.size(); ++axis)
      source[axis] = position[axis] - pad->before[axis];
    return source;
  }
  if (const auto* nibbles = node.As<prim::FromNibbles>()) {
    const int axis = nibbles->axis;
    Position word = position;
    word[axis] = indexer_.Div(position[axis], node.shape()[axis] / shape[axis]);
    return word;
  }
  const prim::View& view = *node.As<prim::View>();
  Position source(view.origin.begin(), view.origin.end());
  for (size_t axis = 0; axis < position.size(); ++axis) {
    const auto [from, step] = view.axes[axis];
    if (from != prim::View::kBroadcast && node.shape()[axis] > 1)
      source[from] = source[from] + indexer_.Scale(position[axis], step);
  }
  return source;
}

// Between an anchor and an output lie only elementwise nodes, reshapes and
// transposes, all of which can be followed forward.
Position Positions::FromAnchor(Id id, const Position& position) const {
  const Node& node = graph_[id];
  if (IsAnchor(node)) return position;
  const Id operand = *std::ranges::find_if(
      node.operands, [&](Id x) { return follows_anchor_[x]; });
  const Shape& shape = graph_[operand].shape();
  Position source = FromAnchor(operand, position);
  if (node.Is<prim::Reshape>())
    return indexer_.Locate(indexer_.Dot(source, RowMajorStrides(shape)),
                           node.shape());
  if (const auto* view = node.As<prim::View>()) {
    return prim::Permute(source, AxisOrder(*view, node.shape()).value());
  }
  return source;
}

std::vector<Position> NibblesOfWord(const Node& node,
                                    const Position& position) {
  const int axis = node.As<prim::ToNibbles>()->axis;
  const int count = BitWidth(node.type.data_type) / 4;
  std::vector<Position> nibbles(count, position);
  for (int i = 0; i < count; ++i) nibbles[i][axis] = position[axis] * count + i;
  return nibbles;
}

}  // namespace weldnn::codegen
