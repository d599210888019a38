#include "graph/prim/views.h"

#include <algorithm>

namespace weldnn::prim {

bool IsWhole(const View& view, const Dims& from, const Dims& to) {
  if (view.conforms) return true;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    const auto [source, step] = view.axes[axis];
    if (to[axis] == 1) continue;
    if (source == View::kBroadcast || step != 1 || from[source] != to[axis])
      return false;
  }
  // No axis that has several elements is left out.
  return std::ssize(from) - std::ranges::count(from, Dim(1)) ==
         std::ssize(to) - std::ranges::count(to, Dim(1));
}

Permutation Inverse(const Permutation& permutation) {
  Permutation inverse(permutation.size());
  for (int axis = 0; axis < std::ssize(permutation); ++axis)
    inverse[permutation[axis]] = axis;
  return inverse;
}

View IdentityView(int rank) {
  View view{.origin = Dims(rank)};
  for (int axis = 0; axis < rank; ++axis) view.axes.push_back({axis});
  return view;
}

View Compose(const View& outer, const View& inner) {
  View view{.origin = inner.origin};
  for (size_t axis = 0; axis < inner.axes.size(); ++axis) {
    const auto [source, step] = inner.axes[axis];
    if (source != View::kBroadcast)
      view.origin[source] += outer.origin[axis] * step;
  }
  for (const auto [source, step] : outer.axes) {
    if (source == View::kBroadcast ||
        inner.axes[source].source == View::kBroadcast) {
      view.axes.push_back({View::kBroadcast});
    } else {
      view.axes.push_back(
          {inner.axes[source].source, step * inner.axes[source].step});
    }
  }
  return view;
}

bool KeepsOrder(const View& view, const Dims& from, const Dims& to) {
  std::vector<int> sources;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (to[axis] != 1) sources.push_back(view.axes[axis].source);
  }
  return IsWhole(view, from, to) && std::ranges::is_sorted(sources);
}

std::optional<Permutation> AxisOrder(const View& view, const Dims& to) {
  if (view.origin.size() != to.size()) return std::nullopt;
  Permutation permutation;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (view.axes[axis].source == View::kBroadcast && to[axis] != 1)
      return std::nullopt;
    permutation.push_back(view.axes[axis].source);
  }
  // What is left is read at one place only, so any pairing will do.
  for (int source = 0; source < std::ssize(to); ++source) {
    if (std::ranges::count(permutation, source) == 0) {
      *std::ranges::find(permutation, View::kBroadcast) = source;
    }
  }
  return permutation;
}

bool SpreadsRows(const Graph& graph, Id id, const Node& reduce) {
  const auto* view = graph[id].As<View>();
  if (view == nullptr || graph[id].shape() != graph[reduce.operands[0]].shape())
    return false;
  for (int axis : reduce.As<Reduce>()->axes) {
    if (view->axes[axis].source != View::kBroadcast) return false;
  }
  return KeepsOrder(*view, graph[graph[id].operands[0]].shape(),
                    reduce.shape());
}

int InnermostAxis(const Dims& shape) {
  int axis = static_cast<int>(shape.size()) - 1;
  while (axis >= 0 && shape[axis] == 1) --axis;
  return axis;
}

bool HasContiguousRows(const Graph& graph, Id id) {
  for (; graph[id].Is<View, Reshape>(); id = graph[id].operands[0]) {
    const auto* view = graph[id].As<View>();
    const int axis = InnermostAxis(graph[id].shape());
    if (view == nullptr || axis < 0) continue;
    const auto [source, step] = view->axes[axis];
    if (step != 1 ||
        source != InnermostAxis(graph[graph[id].operands[0]].shape()))
      return false;
  }
  return true;
}

}  // namespace weldnn::prim
