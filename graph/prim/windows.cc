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
  return conv->groups > 1 && conv->groups == node.shape().back() &&
         conv->groups == graph[node.operands[0]].shape().back();
}

bool ReadsPlanes(const Graph& graph, const Node& node, int lanes) {
  if (!IsChannelwise(graph, node)) return false;
  const WindowAxis& x = WindowOf(node)[1];
  // Vectors on the borders are costly, so enough must lie between them.
  if (x.phase_count() > 1 || x.stride > 2 ||
      Hint(node.shape()[2]) < 2 * lanes + 4 * (x.reach() - 1))
    return false;
  const Node& input = graph[node.operands[0]];
  if (input.shape()[3] == 1) return true;
  const auto* view = input.As<View>();
  return view != nullptr && view->axes[2].step == 1 &&
         view->axes[2].source ==
             InnermostAxis(graph[input.operands[0]].shape());
}

}  // namespace weldnn::prim
