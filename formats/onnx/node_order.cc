#include "formats/onnx/node_order.h"

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "formats/onnx/attribute_reader.h"

namespace weldnn::onnx {
namespace {

// A malformed graph may define a name twice, which its scope reports.
using Producers = std::multimap<std::string_view, const NodeDef*>;

Producers FindProducers(const GraphDef& graph) {
  Producers producers;
  for (const NodeDef& node : graph.nodes) {
    for (const std::string& name : node.outputs) {
      if (!name.empty()) producers.emplace(name, &node);
    }
  }
  return producers;
}

}  // namespace

std::vector<const GraphDef*> Subgraphs(const NodeDef& node) {
  std::vector<const GraphDef*> graphs;
  for (const auto& [name, attribute] : node.attributes) {
    if (const auto* graph = std::get_if<Subgraph>(&attribute)) {
      graphs.push_back(graph->get());
    }
  }
  return graphs;
}

Names NamesRead(const NodeDef& node) {
  Names names(node.inputs.begin(), node.inputs.end());
  for (const GraphDef* graph : Subgraphs(node)) {
    Names inner(graph->outputs.begin(), graph->outputs.end());
    for (const NodeDef& step : graph->nodes) inner.merge(NamesRead(step));
    for (const NodeDef& step : graph->nodes) {
      for (const std::string& name : step.outputs) inner.erase(name);
    }
    for (const auto& [name, tensor] : graph->initializers) inner.erase(name);
    for (const InputDef& input : graph->inputs) inner.erase(input.name);
    names.merge(inner);
  }
  return names;
}

std::vector<const NodeDef*> LiveNodes(const GraphDef& graph) {
  Producers unvisited = FindProducers(graph);
  std::set<const NodeDef*> live;  // Their addresses rise in the graph's order.
  Names needed(graph.outputs.begin(), graph.outputs.end());
  while (!needed.empty()) {
    const std::string_view name = needed.extract(needed.begin()).value();
    while (const auto producer = unvisited.extract(name)) {
      if (live.insert(producer.mapped()).second) {
        needed.merge(NamesRead(*producer.mapped()));
      }
    }
  }
  return {live.begin(), live.end()};
}

absl::StatusOr<std::vector<const NodeDef*>> SortedLiveNodes(
    const GraphDef& graph) {
  const Producers producers = FindProducers(graph);
  std::vector<const NodeDef*> sorted;
  std::map<const NodeDef*, bool> is_placed;  // Of those that were reached.
  // Each node waits for the next. A chain can be too long for recursion.
  std::vector<std::pair<const NodeDef*, Names>> waiting;
  const auto reach = [&](const NodeDef* node) {
    const bool is_new = is_placed.emplace(node, false).second;
    if (is_new) waiting.emplace_back(node, NamesRead(*node));
    return is_new;
  };
  for (const NodeDef* root : LiveNodes(graph)) {
    reach(root);
    while (!waiting.empty()) {
      const NodeDef* node = waiting.back().first;
      Names& unread = waiting.back().second;
      if (unread.empty()) {
        is_placed[node] = true;
        sorted.push_back(node);
        waiting.pop_back();
        continue;
      }
      const std::string_view name = unread.extract(unread.begin()).value();
      const auto first = producers.lower_bound(name);
      if (first == producers.end() || first->first != name) continue;
      if (!reach(first->second) && !is_placed[first->second]) {
        return Invalid(Place(*node), ": the graph has a cycle, as '", name,
                       "' depends on this node's own result");
      }
    }
  }
  return sorted;
}

}  // namespace weldnn::onnx
