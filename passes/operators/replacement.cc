#include "passes/operators/replacement.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/constraint.h"
#include "ops/op_table.h"
#include "ops/validate.h"

namespace weldnn::passes {

ValueId Replacement::Append(Op op, std::vector<ValueId> operands,
                            Attributes attributes, bool may_demand) {
  if (std::ranges::count(operands, kNoValue) > 0) return kNoValue;
  std::vector<const ValueType*> types;
  types.reserve(operands.size());
  for (ValueId operand : operands)
    types.push_back(&graph_.values[operand].type);
  std::vector<Constraint> demands;
  const absl::StatusOr<std::vector<ValueType>> results =
      Validate(op, types, attributes, demands);
  if (!results.ok() || (!may_demand && !demands.empty())) return kNoValue;
  const auto result = static_cast<ValueId>(graph_.values.size());
  graph_.values.push_back({results->front()});
  operands.resize(std::max(operands.size(), InfoOf(op).operands.size()),
                  kNoValue);
  nodes_.push_back(
      {op, std::move(operands), std::move(attributes), {result}, old_.label});
  return result;
}

ValueId Replacement::Add(Op op, std::vector<ValueId> operands,
                         Attributes attributes) {
  return Append(op, std::move(operands), std::move(attributes),
                /*may_demand=*/false);
}

ValueId Replacement::Repeat(Op op, std::vector<ValueId> operands,
                            Attributes attributes) {
  return Append(op, std::move(operands), std::move(attributes),
                /*may_demand=*/true);
}

ValueId Replacement::Constant(const Tensor& tensor) {
  graph_.values.push_back({tensor.type, tensor.data});
  return static_cast<ValueId>(graph_.values.size()) - 1;
}

ValueId Replacement::Cast(ValueId x, DataType type) {
  if (x == kNoValue || graph_.values[x].type.data_type == type) return x;
  return Add(Op::kCast, {x}, {{"dataType", std::string(Name(type))}});
}

ValueId Replacement::Reshape(ValueId x, const Dims& shape) {
  if (x == kNoValue || graph_.values[x].type.shape == shape) return x;
  Attributes attributes;
  attributes.SetSizes("newShape", shape);
  return Add(Op::kReshape, {x}, std::move(attributes));
}

std::optional<std::vector<Node>> Replacement::Finish(ValueId result) && {
  if (result == kNoValue ||
      graph_.values[result].type != graph_.values[old_.results[0]].type)
    return std::nullopt;
  nodes_.back().results = old_.results;
  return std::move(nodes_);
}

Graph ReplacePatterns(Graph graph, absl::Span<const Pattern> patterns) {
  const std::vector<Node> old = std::exchange(graph.nodes, {});
  Match::Producers producers(graph.values.size());
  for (const Node& node : old) {
    producers[node.results[0]] = &node;
    const Match result(graph, producers, node.results[0]);
    std::optional<std::vector<Node>> nodes;
    for (const Pattern& pattern : patterns) {
      // A pattern's constants match to float32's precision.
      if (result.type().data_type == DataType::kFloat64) break;
      Replacement replacement(graph, node);
      const ValueId value = pattern(result, replacement);
      nodes = std::move(replacement).Finish(value);
      if (nodes) break;
    }
    if (!nodes) nodes = {node};
    graph.nodes.insert(graph.nodes.end(), nodes->begin(), nodes->end());
  }
  return graph;
}

}  // namespace weldnn::passes
