#include "passes/fuse/insert_copies.h"

#include <unordered_set>
#include <utility>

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
    return !node.Is<prim::Input, prim::Constant>() && placed.insert(id).second;
  };

  prim::Graph result = graph;
  for (Id& output : result.outputs) {
    if (claim(output, graph[output])) continue;
    result.nodes.push_back(copy_of(output, graph[output]));
    output = result.size() - 1;
  }
  return Rewrite(result, [&](prim::Builder& b, prim::Node node, Id id) {
    const size_t places = node.Is<prim::Concat>() ? node.operands.size()
                          : node.Is<prim::Scatter, prim::Loop>() ? 1
                                                                 : 0;
    for (size_t i = 0; i < places; ++i) {
      const Id old = result[id].operands[i];
      // A scatter overwrites its data, which may have other readers.
      if (node.Is<prim::Scatter>() || !claim(old, result[old]))
        node.operands[i] = b.Add(copy_of(node.operands[i], result[old]));
    }
    return b.Add(node.primitive, node.operands, node.type);
  });
}

}  // namespace weldnn::passes
