#include "passes/fuse/small_values.h"

#include <algorithm>

#include "base/dim.h"
#include "graph/prim/traits.h"
#include "passes/common/hints.h"

namespace weldnn::passes {

using prim::Id;
using prim::Node;

// Hoisting multiplies a value's cost by the number of ranges, which is harmless
// only while it grows no faster than any one size, as a square of one does.
bool IsSmall(const Node& node) {
  Symbols seen;
  for (const Dim& extent : node.shape()) {
    Symbols own;
    CollectSymbols(extent, own);
    seen.merge(own);
    if (!own.empty()) return false;
  }
  return AmpleCount(node.type.element_count()) <= kMaxHoistedElements;
}

std::vector<bool> FindSizeArithmetic(const prim::Graph& graph) {
  std::vector<bool> open(graph.size());
  std::vector<bool> varies(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const auto any_operand = [&](const std::vector<bool>& is) {
      return std::ranges::any_of(node.operands, [&](Id x) { return is[x]; });
    };
    varies[id] =
        node.Is<prim::Input>() || HasLoops(node) || any_operand(varies);
    open[id] = !varies[id] && (any_operand(open) || IsOpen(node));
  }
  return open;
}

}  // namespace weldnn::passes
