#include "graph/reference/evaluate.h"

#include <cstddef>
#include <utility>

#include "base/status.h"
#include "graph/reference/computable.h"
#include "graph/sizes.h"
#include "ops/reference/evaluate.h"
#include "ops/validate.h"

namespace weldnn {
namespace {

absl::Status CheckInputs(const Graph& graph, absl::Span<const Tensor> inputs) {
  if (inputs.size() != graph.inputs.size()) {
    return Invalid("got ", inputs.size(), " inputs, but the graph has ",
                   graph.inputs.size());
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto& [name, value] = graph.inputs[i];
    const TensorType type = graph.values[value].type.fixed();
    if (inputs[i].type != type) {
      return Invalid("input ", name, " is ", ToString(inputs[i].type),
                     ", but the graph takes ", ToString(type));
    }
    if (inputs[i].data.size() < type.byte_size()) {
      return Invalid("input ", name, " has ", inputs[i].data.size(),
                     " bytes, but ", ToString(type), " needs ",
                     type.byte_size());
    }
  }
  return absl::OkStatus();
}

// How many times each value is read, as an operand or as an output.
std::vector<int> CountReads(const Graph& graph) {
  std::vector<int> reads(graph.values.size());
  for (const NamedValue& output : graph.outputs) ++reads[output.value];
  for (const Node& node : graph.nodes) {
    for (const ValueId operand : node.operands) {
      if (operand != kNoValue) ++reads[operand];
    }
  }
  return reads;
}

absl::StatusOr<std::vector<Tensor>> EvaluateFixed(
    const Graph& graph, absl::Span<const Tensor> inputs) {
  WELDNN_RETURN_IF_ERROR(CheckInputs(graph, inputs));
  std::vector<Tensor> tensors;
  tensors.reserve(graph.values.size());
  for (const Value& value : graph.values) {
    tensors.push_back({value.type.fixed(), value.constant.value_or(Buffer())});
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    tensors[graph.inputs[i].value] = inputs[i];
  }

  std::vector<int> reads = CountReads(graph);
  for (const Node& node : graph.nodes) {
    std::vector<const Tensor*> operands;
    operands.reserve(node.operands.size());
    for (const ValueId operand : node.operands) {
      operands.push_back(operand == kNoValue ? nullptr : &tensors[operand]);
    }
    WELDNN_ASSIGN_OR_RETURN(std::vector<Tensor> results,
                            EvaluateReferenceNode(graph, node, operands));
    for (size_t i = 0; i < results.size(); ++i) {
      const ValueId result = node.results[i];
      if (reads[result] > 0) tensors[result] = std::move(results[i]);
    }
    for (const ValueId operand : node.operands) {
      if (operand != kNoValue && --reads[operand] == 0) tensors[operand] = {};
    }
  }

  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (const NamedValue& output : graph.outputs) {
    outputs.push_back(tensors[output.value]);
  }
  return outputs;
}

}  // namespace

absl::StatusOr<std::vector<Tensor>> EvaluateReference(
    const Graph& graph, absl::Span<const Tensor> inputs) {
  if (SymbolsOf(graph).empty()) return EvaluateFixed(graph, inputs);
  std::vector<TensorType> types;
  for (const Tensor& input : inputs) types.push_back(input.type);
  WELDNN_ASSIGN_OR_RETURN(const Sizes sizes, SizesOfCall(graph, types));
  WELDNN_ASSIGN_OR_RETURN(const Graph fixed, AtSizes(graph, sizes));
  return EvaluateFixed(fixed, inputs);
}

absl::StatusOr<std::vector<Tensor>> EvaluateReferenceNode(
    const Graph& graph, const Node& node,
    absl::Span<const Tensor* const> operands) {
  WELDNN_RETURN_IF_ERROR(CheckComputable(graph, node));
  std::vector<TensorType> types;
  types.reserve(node.results.size());
  for (const ValueId result : node.results) {
    const ValueType& type = graph.values[result].type;
    if (!type.is_fixed() || !node.attributes.open_entries().empty())
      return Invalid(Describe(node.op, node.label), " has an open size");
    types.push_back(type.fixed());
  }
  return reference::Evaluate(node.op, operands, node.attributes, types);
}

}  // namespace weldnn
