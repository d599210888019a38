#include "formats/onnx/last_position.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "formats/onnx/attribute_reader.h"

namespace weldnn::onnx {
namespace {

int64_t CountReads(const GraphDef& graph, const std::string& name) {
  int64_t count = std::ranges::count(graph.outputs, name);
  for (const NodeDef& node : graph.nodes)
    count += std::ranges::count(node.inputs, name);
  return count;
}

// Whether it treats each position alike, and reads them from its first input.
bool IsPointwise(const GraphDef& graph, const NodeDef& node) {
  if (IsOneOf(node.op, {"Cast", "Identity", "Tanh"})) return true;
  if (!IsOneOf(node.op, {"Add", "Div", "Mul"}) || node.inputs.size() != 2)
    return false;
  const auto other = graph.initializers.find(node.inputs[1]);
  return other != graph.initializers.end() && other->second.ok() &&
         other->second->type.rank() <= 1;
}

}  // namespace

void KeepLastPosition(ModelDef& model, const std::string& output) {
  GraphDef& graph = model.graph;
  std::string name = output;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (node->outputs != std::vector{name}) continue;
    if (node->inputs.empty() || CountReads(graph, name) != 1) return;
    if (IsPointwise(graph, *node)) {
      name = node->inputs[0];
      continue;
    }
    if (!IsOneOf(node->op, {"MatMul", "com.microsoft.MatMulNBits"})) return;
    const std::string last = "weldnn: last position";
    // In opset 9 the bounds are attributes.
    const NodeDef slice = {
        .op = "Slice",
        .label = last,
        .inputs = {node->inputs[0]},
        .outputs = {last},
        .attributes = {{"starts", std::vector<int64_t>{-1}},
                       {"ends", std::vector<int64_t>{INT64_MAX}},
                       {"axes", std::vector<int64_t>{-2}}},
        .opset = 9};
    node->inputs[0] = last;
    graph.nodes.insert(std::prev(node.base()), slice);
    return;
  }
}

}  // namespace weldnn::onnx
