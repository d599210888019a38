#include "passes/rewrite/common_subexpressions.h"

#include <string>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "graph/prim/printer.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {

prim::Graph MergeCommonSubexpressions(const prim::Graph& graph) {
  std::unordered_map<std::string, prim::Id> seen;
  return Rewrite(graph, [&](prim::Builder& b, const prim::Node& node,
                            prim::Id /*id*/) {
    // Scores have one reader.
    if (node.Is<prim::Scores>()) return b.Add(node);
    // Constants and loops are the same if they share their data or their body.
    const void* content = nullptr;
    if (const auto* constant = node.As<prim::Constant>())
      content = constant->data.data();
    if (const auto* loop = node.As<prim::Loop>()) content = loop->body.get();
    const auto [entry, is_new] =
        seen.try_emplace(absl::StrCat(ToString(node), "@", absl::Hex(content)));
    if (is_new) entry->second = b.Add(node);
    return entry->second;
  });
}

}  // namespace weldnn::passes
