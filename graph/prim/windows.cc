#include "graph/prim/windows.h"

#include "base/dim.h"
#include "graph/prim/views.h"

namespace weldnn::prim {

const std::array<WindowAxis, 2>& WindowOf(const Node& node) {
  return node.Is<Pool>() ? node.As<Pool>()->window : node.As<Conv>()->window;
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
  // Each plane would be loaded again for each of its group's results.
  if (node.Is<Conv>() && input.shape()[3] != node.As<Conv>()->groups)
    return false;
  const auto* view = input.As<View>();
  return view != nullptr && view->axes[2].step == 1 &&
         view->axes[2].source ==
             InnermostAxis(graph[input.operands[0]].shape());
}

}  // namespace weldnn::prim
