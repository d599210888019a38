#include "passes/fuse/insert_copies.h"

#include <unordered_set>
#include <utility>

#include "graph/prim/aliasing.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {

prim::Graph InsertCopies(const prim::Graph& graph) {
  using prim::Id;
  const auto copy_of = [](Id id, const prim::Node& node) {
    return prim::Node{
        prim::Elementwise{prim::Opcode::kCopy}, {id}, node.type, node.origin};
  };
  std::unordered_set<Id> placed;
  const auto claim = [&](Id id, const prim::Node& node) {
    return !ComesWithPlace(node) && placed.insert(id).second;
  };

  prim::Graph result = graph;
  for (Id& output : result.outputs) {
    if (claim(output, graph[output])) continue;
    result.nodes.push_back(copy_of(output, graph[output]));
    output = result.size() - 1;
  }
  return Rewrite(result, [&](prim::Builder& b, prim::Node node, Id id) {
    for (size_t i = 0; i < CountParts(node); ++i) {
      const Id old = result[id].operands[i];
      // What is overwritten may have other readers.
      if (OverwritesParts(node) || !claim(old, result[old]))
        node.operands[i] = b.Add(copy_of(node.operands[i], result[old]));
    }
    return b.Add(node.primitive, node.operands, node.type);
  });
}

}  // namespace weldnn::passes
