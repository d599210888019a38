#include "tests/graph/prune.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "graph/sizes.h"

namespace weldnn {
namespace {

std::vector<bool> FindNeeded(const Graph& graph) {
  std::vector<bool> needed(graph.values.size());
  const auto is_needed = [&](ValueId value) -> bool { return needed[value]; };
  for (const NamedValue& output : graph.outputs) needed[output.value] = true;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::ranges::none_of(node->results, is_needed)) continue;
    for (ValueId result : node->results) needed[result] = true;
    for (ValueId operand : node->operands) {
      if (operand != kNoValue) needed[operand] = true;
    }
  }
  return needed;
}

// Adds the first input that has it, for each symbol that needed inputs lack.
void KeepSourcesOfSizes(const Graph& graph, std::vector<bool>& needed) {
  Symbols lacking;
  for (const Constraint& constraint : graph.constraints)
    CollectSymbols(Dims{constraint.left, constraint.right}, lacking);
  for (const Node& node : graph.nodes) {
    if (needed[node.results.front()]) CollectSymbols(node.attributes, lacking);
  }
  for (const bool was_needed : {true, false}) {
    for (const NamedValue& input : graph.inputs) {
      if (needed[input.value] != was_needed) continue;
      for (const Dim& extent : graph.values[input.value].type.shape) {
        const Symbol* symbol = AsSymbol(extent);
        if (symbol != nullptr && lacking.erase(symbol->name) > 0)
          needed[input.value] = true;
      }
    }
  }
}

}  // namespace

Graph Prune(Graph graph) {
  std::vector<bool> needed = FindNeeded(graph);
  KeepSourcesOfSizes(graph, needed);
  Graph pruned;
  pruned.constraints = std::move(graph.constraints);
  std::vector<ValueId> new_ids(needed.size(), kNoValue);
  for (size_t i = 0; i < needed.size(); ++i) {
    if (!needed[i]) continue;
    new_ids[i] = pruned.values.size();
    pruned.values.push_back(std::move(graph.values[i]));
  }
  const auto renumber = [&](ValueId& value) {
    if (value != kNoValue) value = new_ids[value];
  };

  for (Node& node : graph.nodes) {
    if (!needed[node.results.front()]) continue;
    std::ranges::for_each(node.operands, renumber);
    std::ranges::for_each(node.results, renumber);
    pruned.nodes.push_back(std::move(node));
  }
  for (const auto& [name, value] : graph.inputs) {
    if (needed[value]) pruned.inputs.push_back({name, new_ids[value]});
  }
  for (const auto& [name, value] : graph.outputs)
    pruned.outputs.push_back({name, new_ids[value]});
  return pruned;
}

}  // namespace weldnn
