#include "codegen/evaluation/positions.h"

#include <algorithm>
#include <iterator>

#include "graph/prim/kernel.h"
#include "graph/prim/traits.h"
#include "graph/prim/views.h"

namespace weldnn::codegen {

using prim::Id;
using prim::Node;

namespace {

// The same element in another shape. The leading and trailing axes that two
// shapes share keep their indices, and so their ranges.
Position Reshape(Indexer& indexer, const Position& position, const Dims& from,
                 const Dims& to) {
  const auto [from_begin, to_begin] = std::ranges::mismatch(from, to);
  const auto [from_end, to_end] =
      std::mismatch(from.rbegin(), std::reverse_iterator(from_begin),
                    to.rbegin(), std::reverse_iterator(to_begin));
  const auto begin = position.begin() + (from_begin - from.begin());
  const auto end = position.begin() + (from_end.base() - from.begin());
  Position result = indexer.Locate(
      indexer.Dot({begin, end}, StridesOf(Dims(from_begin, from_end.base()))),
      Dims(to_begin, to_end.base()));
  result.insert(result.begin(), position.begin(), begin);
  result.insert(result.end(), end, position.end());
  return Inside(result, to);
}

}  // namespace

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
  const Dims& shape = graph_[node.operands[0]].shape();
  if (node.Is<prim::Reshape>())
    return Reshape(indexer_, position, node.shape(), shape);
  if (const auto* pad = node.As<prim::Pad>()) {
    Position source = position;
    for (size_t axis = 0; axis < shape.size(); ++axis)
      source[axis] = position[axis] - pad->before[axis];
    return source;
  }
  if (const auto* fields = node.As<prim::FromFields>()) {
    Position word = position;
    word[fields->axis] =
        indexer_.Div(position[fields->axis],
                     fields->count(graph_[node.operands[0]].type.data_type));
    return word;
  }
  const prim::View& view = *node.As<prim::View>();
  Position source(view.origin.begin(), view.origin.end());
  for (size_t axis = 0; axis < position.size(); ++axis) {
    const auto [from, step] = view.axes[axis];
    if (from != prim::View::kBroadcast && node.shape()[axis] != 1)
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
  const Dims& shape = graph_[operand].shape();
  Position source = FromAnchor(operand, position);
  if (node.Is<prim::Reshape>())
    return Reshape(indexer_, source, shape, node.shape());
  if (const auto* view = node.As<prim::View>()) {
    return prim::Permute(source, AxisOrder(*view, node.shape()).value());
  }
  return source;
}

std::vector<Position> FieldsOfWord(const Node& node, const Position& position) {
  const int axis = node.As<prim::ToFields>()->axis;
  const int count = node.As<prim::ToFields>()->count(node.type.data_type);
  std::vector<Position> fields(count, position);
  for (int i = 0; i < count; ++i) fields[i][axis] = position[axis] * count + i;
  return fields;
}

}  // namespace weldnn::codegen
