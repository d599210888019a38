#include "passes/rewrite/share_concats.h"

#include <map>
#include <utility>

#include "passes/common/rewrite.h"

namespace weldnn::passes {

prim::Graph ShareConcats(const prim::Graph& graph) {
  using prim::Id;
  std::map<std::pair<int, std::vector<Id>>, Id> seen;
  return Rewrite(graph,
                 [&](prim::Builder& b, const prim::Node& node,
                     Id /*id*/) -> std::optional<Id> {
                   const auto* concat = node.As<prim::Concat>();
                   if (concat == nullptr) return std::nullopt;
                   std::vector<Id> parts = node.operands;
                   for (auto key = std::pair(concat->axis, parts);
                        key.second.size() > 1; key.second.pop_back()) {
                     const auto prefix = seen.find(key);
                     if (prefix == seen.end()) continue;
                     parts.erase(parts.begin() + 1,
                                 parts.begin() + std::ssize(key.second));
                     parts[0] = prefix->second;
                     break;
                   }
                   return seen[{concat->axis, node.operands}] =
                              b.Concat(parts, concat->axis);
                 });
}

}  // namespace weldnn::passes
