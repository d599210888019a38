// What can be said of a View without visiting its elements. It holds at every
// size: an open extent is never taken for 1.

#ifndef WELDNN_GRAPH_PRIM_VIEWS_H_
#define WELDNN_GRAPH_PRIM_VIEWS_H_

#include <optional>
#include <vector>

#include "graph/prim/graph.h"

namespace weldnn::prim {

// The result's axis i is the operand's axis permutation[i].
using Permutation = std::vector<int>;

Permutation Inverse(const Permutation& permutation);

template <typename Vector>
Vector Permute(const Vector& values, const Permutation& permutation) {
  Vector result;
  result.reserve(permutation.size());
  for (int source : permutation) result.push_back(values[source]);
  return result;
}

View IdentityView(int rank);
// The one view that shows what `outer` shows of `inner`.
View Compose(const View& outer, const View& inner);

// Whether a view from shape `from` to shape `to` shows every element once, in
// row-major order, as a reshape does.
bool KeepsOrder(const View& view, const Dims& from, const Dims& to);
// Whether such a view shows every element once, each axis running forward.
bool IsWhole(const View& view, const Dims& from, const Dims& to);
// How a view to shape `to` orders its operand's axes, unless it adds, drops or
// broadcasts any. A view that has an order and is whole is a transpose.
std::optional<Permutation> AxisOrder(const View& view, const Dims& to);

// Whether node `id` is a view that gives each element of its shape the result
// that `reduce` has for that element's row.
bool SpreadsRows(const Graph& graph, Id id, const Node& reduce);

// The last axis whose extent is not the number 1, or -1.
int InnermostAxis(const Dims& shape);

// The first node at or below `id` that is not a view or a reshape. `nodes` is a
// Graph or a Builder.
template <typename Nodes>
Id SkipViews(const Nodes& nodes, Id id) {
  while (nodes[id].template Is<View, Reshape>()) id = nodes[id].operands[0];
  return id;
}

// Whether neighbours along the innermost axis of `id` are neighbours in
// SkipViews(id) too, so that vectors of them load at once.
bool HasContiguousRows(const Graph& graph, Id id);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_VIEWS_H_
