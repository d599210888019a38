#include "passes/fuse/dequantization.h"

#include "graph/prim/views.h"

namespace weldnn::passes {

using prim::Id;
using prim::Opcode;

std::vector<bool> FindDequantization(const prim::Graph& graph) {
  const auto is_quantized = [&](const prim::Node& node) {
    if (BitWidth(node.type.data_type) != 8) return false;
    return node.Is<prim::Concat, prim::Pool>() ||
           (node.Is(Opcode::kCast) &&
            IsFloat(graph[node.operands[0]].type.data_type));
  };
  const auto is_uniform = [&](Id id) {
    const prim::Node& source = graph[SkipViews(graph, id)];
    return source.Is<prim::Splat>() || source.type.element_count() == 1;
  };
  std::vector<bool> found(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const prim::Node& node = graph[id];
    if (!node.Is<prim::Elementwise>()) continue;
    const Id operand = SkipViews(graph, node.operands[0]);
    const prim::Node& source = graph[operand];
    if (node.Is(Opcode::kCast)) {
      found[id] = is_quantized(source);
    } else if (found[operand] && is_uniform(node.operands.back())) {
      const bool shifts = node.Is(Opcode::kSub) || node.Is(Opcode::kAdd);
      found[id] = (shifts && source.Is(Opcode::kCast)) ||
                  (node.Is(Opcode::kMul) && !source.Is(Opcode::kMul));
    }
  }
  return found;
}

}  // namespace weldnn::passes
