#include "passes/operators/fold_operators.h"

#include <utility>

#include "base/status.h"
#include "graph/reference/computable.h"
#include "graph/reference/evaluate.h"

namespace weldnn::passes {
namespace {

// The reference evaluator is slow.
constexpr int64_t kMaxElements = 1 << 12;
// The most that all folded results take together.
constexpr int64_t kMaxBytes = 64 << 20;

bool IsSmall(const ValueType& type) {
  return type.is_fixed() && IsAtMost(type.element_count(), kMaxElements);
}

bool IsSmallAndKnown(const Graph& graph, const Node& node) {
  for (ValueId id : node.operands) {
    if (id != kNoValue &&
        (!graph.values[id].constant || !IsSmall(graph.values[id].type)))
      return false;
  }
  for (ValueId id : node.results) {
    if (!IsSmall(graph.values[id].type)) return false;
  }
  return node.attributes.open_entries().empty();
}

}  // namespace

absl::StatusOr<Graph> FoldOperators(Graph graph) {
  std::vector<Node> kept;
  int64_t bytes = 0;
  for (Node& node : graph.nodes) {
    if (bytes > kMaxBytes || IsSlowToEvaluate(node) ||
        !IsSmallAndKnown(graph, node)) {
      kept.push_back(std::move(node));
      continue;
    }
    std::vector<Tensor> tensors(node.operands.size());
    std::vector<const Tensor*> operands(node.operands.size());
    for (size_t i = 0; i < operands.size(); ++i) {
      if (node.operands[i] == kNoValue) continue;
      const Value& value = graph.values[node.operands[i]];
      tensors[i] = {value.type.fixed(), value.constant.value()};
      operands[i] = &tensors[i];
    }
    WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> results,
                            EvaluateReferenceNode(graph, node, operands));
    for (size_t i = 0; i < results.size(); ++i) {
      graph.values[node.results[i]].constant = results[i].data;
      bytes += results[i].data.size();
    }
  }
  graph.nodes = std::move(kept);
  return graph;
}

}  // namespace weldnn::passes
