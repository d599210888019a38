#include "passes/rewrite.h"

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

prim::Graph RewriteLive(const prim::Graph& graph, Rule rule) {
  const std::vector<bool> live = FindLive(graph);
  prim::Builder b;
  std::vector<Id> rewritten(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    if (!live[id]) continue;
    prim::Node node = graph[id];
    for (Id& operand : node.operands) operand = rewritten[operand];
    b.set_origin(node.origin);
    const std::optional<Id> replacement = rule(b, node, id);
    rewritten[id] = replacement ? *replacement : b.Add(node);
  }
  std::vector<Id> outputs = graph.outputs;
  for (Id& output : outputs) output = rewritten[output];
  return std::move(b).Finish(std::move(outputs));
}

}  // namespace

prim::Graph Rewrite(const prim::Graph& graph, Rule rule) {
  return RemoveDeadCode(RewriteLive(graph, rule));
}

prim::Graph RemoveDeadCode(const prim::Graph& graph) {
  return RewriteLive(graph,
                     [](prim::Builder& b, const prim::Node& node, Id /*id*/) {
                       return b.Add(node.primitive, node.operands, node.type);
                     });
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
