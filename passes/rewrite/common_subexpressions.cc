#include "passes/rewrite/common_subexpressions.h"

#include <map>

#include "passes/common/rewrite.h"

namespace weldnn::passes {

prim::Graph MergeCommonSubexpressions(const prim::Graph& graph) {
  const auto precedes = [](const prim::Node& a, const prim::Node& b) {
    return Compare(a, b) < 0;
  };
  std::map<prim::Node, prim::Id, decltype(precedes)> seen;
  return Rewrite(
      graph, [&](prim::Builder& b, const prim::Node& node, prim::Id /*id*/) {
        // Scores have one reader.
        if (node.Is<prim::Scores>()) return b.Add(node);
        const auto [entry, is_new] = seen.try_emplace(node);
        if (is_new) entry->second = b.Add(node);
        return entry->second;
      });
}

}  // namespace weldnn::passes
