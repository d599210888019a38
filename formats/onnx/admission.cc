#include "formats/onnx/admission.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "formats/onnx/converters/converters.h"
#include "formats/onnx/node_order.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

// Before the first, Reshape and Cast had other forms. A later opset than the
// last may have changed what any operator means.
constexpr int64_t kFirstOpset = 6;
constexpr int64_t kLastOpset = 29;

// Functions that call each other can expand without end.
constexpr int kMaxDepth = 64;
constexpr int64_t kMaxNodes = 1 << 20;

bool IsKnown(std::string_view op) {
  return op == "If" || FindConverter(op) != nullptr || NeedsStages(op);
}

NameMap<std::vector<const NodeDef*>> FindUnsupported(const ModelDef& model,
                                                     bool in_subgraphs) {
  NameMap<std::vector<const NodeDef*>> unsupported;
  std::vector<const GraphDef*> graphs = {&model.graph};
  std::set<std::string_view> called;
  for (size_t i = 0; i < graphs.size(); ++i) {
    for (const NodeDef* node : LiveNodes(*graphs[i])) {
      if (in_subgraphs) {
        std::ranges::copy(Subgraphs(*node), std::back_inserter(graphs));
      }
      if (IsKnown(node->op)) continue;
      if (!model.functions.contains(node->op)) {
        unsupported[node->op].push_back(node);
      } else if (called.insert(node->op).second) {
        graphs.push_back(&model.functions.at(node->op).body);
      }
    }
  }
  return unsupported;
}

}  // namespace

bool NeedsStages(std::string_view op) {
  return op == "Loop" || op == "Scan" ||
         (FindRoutine(op) != nullptr && FindConverter(op) == nullptr);
}

absl::Status UnsupportedOperators(const ModelDef& model) {
  std::vector<std::string> parts;
  for (const auto& [op, nodes] :
       FindUnsupported(model, /*in_subgraphs=*/true)) {
    parts.push_back(
        absl::StrCat(op, " (", nodes.size(),
                     nodes.size() == 1 ? " node, '" : " nodes, first '",
                     nodes.front()->label, "')"));
  }
  return absl::UnimplementedError("unsupported operators: " +
                                  absl::StrJoin(parts, ", "));
}

absl::Status CheckOpset(int64_t opset) {
  if (opset >= kFirstOpset && opset <= kLastOpset) return absl::OkStatus();
  return absl::UnimplementedError(
      absl::StrCat("the model has opset ", opset, ", but only ", kFirstOpset,
                   " to ", kLastOpset, " are supported"));
}

absl::Status CheckOperators(const ModelDef& model) {
  if (FindUnsupported(model, /*in_subgraphs=*/false).empty()) {
    return absl::OkStatus();
  }
  return UnsupportedOperators(model);
}

absl::Status CheckExpansion(int depth, int64_t nodes) {
  if (depth > kMaxDepth)
    return Unsupported("nesting functions and branches ", depth, " deep");
  if (nodes > kMaxNodes)
    return Unsupported("a model of more than ", kMaxNodes, " nodes");
  return absl::OkStatus();
}

const FunctionDef* FindFunction(const ModelDef& model, std::string_view op) {
  const auto found = model.functions.find(op);
  return found == model.functions.end() || IsKnown(op) ? nullptr
                                                       : &found->second;
}

absl::Status CheckCall(const NodeDef& node, const FunctionDef& function) {
  const size_t parameters = function.body.inputs.size();
  if (node.inputs.size() <= parameters) return absl::OkStatus();
  return Invalid(Place(node), ": there are ", node.inputs.size(),
                 " inputs, but the function takes ", parameters);
}

absl::Status PassArguments(const NameMap<AttributeDef>& arguments,
                           Allowance& allowance, NodeDef& node) {
  for (const auto& [name, parameter] : std::exchange(node.references, {})) {
    if (!arguments.contains(parameter)) continue;
    WELDNN_RETURN_IF_ERROR(allowance.SpendOn(arguments.at(parameter)));
    node.attributes[name] = arguments.at(parameter);
  }
  return absl::OkStatus();
}

}  // namespace weldnn::onnx
