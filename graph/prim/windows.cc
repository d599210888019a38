#include "graph/prim/windows.h"

#include "base/dim.h"
#include "graph/prim/contraction.h"
#include "graph/prim/views.h"

namespace weldnn::prim {
namespace {

// Whether the axes of a view, from `axis` outwards, go through `length`
// elements of its operand that lie `distance` apart.
bool IsRun(const Graph& graph, const Node& view, int axis, const Dim& length,
           const Dim& distance) {
  const Dims strides = StridesOf(graph[view.operands[0]].shape());
  Dim run = 1;
  for (; axis >= 0 && run != length; --axis) {
    const auto [source, step] = view.As<View>()->axes[axis];
    if (view.shape()[axis] == 1) continue;
    if (source == View::kBroadcast || strides[source] * step != run * distance)
      return false;
    run *= view.shape()[axis];
  }
  return run == length;
}

}  // namespace

Dim ReachOf(const WindowAxis& axis, const Dim& windows) {
  return (windows - 1) * axis.stride + axis.reach();
}

const std::array<WindowAxis, 2>& WindowOf(const Node& node) {
  return node.Is<Pool>() ? node.As<Pool>()->window : node.As<Conv>()->window;
}

std::array<WindowAxis, 2>& WindowOf(Node& node) {
  auto* pool = std::get_if<Pool>(&node.primitive);
  return pool != nullptr ? pool->window : std::get<Conv>(node.primitive).window;
}

Opcode CombineOf(const Node& node) {
  return node.Is<Pool>() ? node.As<Pool>()->combine : Opcode::kAdd;
}

bool IsChannelwise(const Graph& graph, const Node& node) {
  const auto* conv = node.As<Conv>();
  if (conv == nullptr) return node.Is<Pool>();
  if (conv->groups == 1) return false;
  const int64_t outputs = node.shape().back().number() / conv->groups;
  const int64_t inputs =
      graph[node.operands[0]].shape().back().number() / conv->groups;
  constexpr int64_t kMostOutputs = 8;
  return (inputs == 1 && outputs == 1) ||
         (graph[node.operands[0]].type.data_type == DataType::kFloat32 &&
          kMostOutputs % outputs == 0 && inputs <= 2 * outputs);
}

bool ReadsPlanes(const Graph& graph, const Node& node, int lanes) {
  if (!IsChannelwise(graph, node)) return false;
  const WindowAxis& x = WindowOf(node)[1];
  // Vectors on the borders are costly, so enough must lie between them.
  const int64_t border = x.first() < 0 ? x.reach() - 1 : 0;
  if (x.phase_count() > 1 || x.stride > (node.Is<Pool>() ? 4 : 2) ||
      Hint(node.shape()[2]) < 2 * lanes + 4 * border)
    return false;
  const Node& input = graph[node.operands[0]];
  if (input.shape()[3] == 1) return true;
  // Each plane is loaded again for each of its group's results, which beyond
  // this depth costs more than two transposes.
  constexpr int64_t kMostDepth = 36;
  if (node.Is<Conv>() && input.shape()[3] != node.As<Conv>()->groups &&
      Hint(ContractionOf(graph, node).depth) > kMostDepth)
    return false;
  const Node& view = input.Is<Reshape>() ? graph[input.operands[0]] : input;
  return view.Is<View>() && view.type.rank() >= 2 &&
         view.shape().back() == input.shape()[3] &&
         IsRun(graph, view, view.type.rank() - 2, input.shape()[2], 1);
}

bool StoresPlanes(const Graph& graph, const Node& node, const Node& transpose) {
  return graph[transpose.operands[0]].shape().back() == node.shape()[3] &&
         IsRun(graph, transpose, transpose.type.rank() - 1, node.shape()[2],
               node.shape()[3]);
}

}  // namespace weldnn::prim
