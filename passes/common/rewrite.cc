#include "passes/common/rewrite.h"

#include <utility>

namespace weldnn::passes {

using prim::Id;

namespace {

std::vector<bool> FindLive(const prim::Graph& graph) {
  std::vector<bool> live(graph.size());
  for (Id output : graph.outputs) live[output] = true;
  for (Id id = graph.size() - 1; id >= 0; --id) {
    if (!live[id]) continue;
    for (Id operand : graph[id].operands) live[operand] = true;
  }
  return live;
}

// In place, since copying a node allocates.
prim::Graph Compact(prim::Graph graph) {
  const std::vector<bool> live = FindLive(graph);
  std::vector<Id> moved(graph.size());
  Id count = 0;
  for (Id id = 0; id < graph.size(); ++id) {
    if (!live[id]) continue;
    for (Id& operand : graph.nodes[id].operands) operand = moved[operand];
    if (count < id) graph.nodes[count] = std::move(graph.nodes[id]);
    moved[id] = count++;
  }
  graph.nodes.erase(graph.nodes.begin() + count, graph.nodes.end());
  for (Id& output : graph.outputs) output = moved[output];
  return graph;
}

}  // namespace

prim::Graph Rewrite(const prim::Graph& graph, Rule rule) {
  const std::vector<bool> live = FindLive(graph);
  prim::Builder b;
  std::vector<Id> rewritten(graph.size());
  prim::Node node = {prim::Reshape{}};  // Reused, for its vectors' memory.
  for (Id id = 0; id < graph.size(); ++id) {
    if (!live[id]) continue;
    node = graph[id];
    for (Id& operand : node.operands) operand = rewritten[operand];
    b.set_origin(node.origin);
    const std::optional<Id> replacement = rule(b, node, id);
    rewritten[id] = replacement ? *replacement : b.Add(node);
  }
  std::vector<Id> outputs = graph.outputs;
  for (Id& output : outputs) output = rewritten[output];
  return Compact(std::move(b).Finish(std::move(outputs)));
}

prim::Graph RemoveDeadCode(const prim::Graph& graph) { return Compact(graph); }

Id Copier::Copy(prim::Builder& b, Id id) {
  if (!copies_.contains(id)) {
    prim::Node node = graph_[id];
    for (Id& operand : node.operands) operand = Copy(b, operand);
    copies_[id] = b.Add(node);
  }
  return copies_[id];
}

std::vector<int> CountUses(const prim::Graph& graph) {
  std::vector<int> uses(graph.size());
  for (const prim::Node& node : graph.nodes) {
    for (Id operand : node.operands) ++uses[operand];
  }
  for (Id output : graph.outputs) ++uses[output];
  return uses;
}

std::vector<std::vector<Id>> FindReaders(const prim::Graph& graph) {
  std::vector<std::vector<Id>> readers(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    for (Id operand : graph[id].operands) readers[operand].push_back(id);
  }
  return readers;
}

std::optional<double> SplatValue(const prim::Node& node) {
  const auto* splat = node.As<prim::Splat>();
  return splat == nullptr ? std::nullopt
                          : std::optional(splat->value.As<double>());
}

}  // namespace weldnn::passes
