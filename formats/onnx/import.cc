#include "formats/onnx/import.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "formats/file.h"
#include "formats/onnx/convert_node.h"
#include "formats/onnx/input_types.h"
#include "formats/onnx/model.h"

namespace weldnn {
namespace onnx {
namespace {

// Broadcasting had other rules before the first. A later opset than the last
// may have changed what any operator means.
constexpr int64_t kFirstOpset = 7;
constexpr int64_t kLastOpset = 26;

// The nodes that the outputs depend on, in the graph's order.
std::vector<const NodeDef*> LiveNodes(const GraphDef& graph) {
  std::set<std::string_view> needed(graph.outputs.begin(), graph.outputs.end());
  std::vector<const NodeDef*> live;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::ranges::any_of(node->outputs, [&](const std::string& name) {
          return !name.empty() && needed.contains(name);
        })) {
      needed.insert(node->inputs.begin(), node->inputs.end());
      live.push_back(&*node);
    }
  }
  std::ranges::reverse(live);
  return live;
}

// One error for all of them, so that a user learns the whole gap at once. It
// covers dead nodes too: a subgraph may read them without LiveNodes knowing.
absl::Status CheckOperators(const GraphDef& graph,
                            const std::vector<const NodeDef*>& live) {
  if (std::ranges::all_of(
          live, [](const NodeDef* node) { return FindConverter(node->op); })) {
    return absl::OkStatus();
  }
  NameMap<std::vector<const NodeDef*>> unsupported;
  for (const NodeDef& node : graph.nodes) {
    if (FindConverter(node.op) == nullptr)
      unsupported[node.op].push_back(&node);
  }
  std::vector<std::string> parts;
  for (const auto& [op, nodes] : unsupported) {
    parts.push_back(
        absl::StrCat(op, " (", nodes.size(),
                     nodes.size() == 1 ? " node, '" : " nodes, first '",
                     nodes.front()->label, "')"));
  }
  return absl::UnimplementedError("unsupported operators: " +
                                  absl::StrJoin(parts, ", "));
}

// The names of one graph. A name that could not be bound holds the reason,
// which becomes an error when something reads it.
class Scope {
 public:
  Scope(const GraphDef& graph, int64_t opset, GraphBuilder& builder)
      : opset_(opset), builder_(builder) {
    for (const auto& [name, tensor] : graph.initializers) {
      if (tensor.ok()) {
        names_[name] = Binding::Of(*tensor);
      } else {
        names_[name] = At("initializer '" + name + "'", tensor.status());
      }
    }
  }

  // An input takes the place of its initializer.
  void AddInput(const std::string& name, const TensorType& type) {
    names_[name] = Binding::Of(builder_, builder_.Input(name, type));
  }

  absl::StatusOr<Binding*> Find(const std::string& name) {
    const auto entry = names_.find(name);
    if (entry == names_.end()) {
      return Invalid("'", name, "' is used before it is defined");
    }
    WELDNN_RETURN_IF_ERROR(entry->second.status());
    return &*entry->second;
  }

  absl::Status AddNode(const NodeDef& node) {
    std::vector<Binding*> inputs;
    for (const std::string& name : node.inputs) {
      absl::StatusOr<Binding*> input = nullptr;
      if (!name.empty()) input = Find(name);
      WELDNN_RETURN_IF_ERROR(At(Place(node), input.status()));
      inputs.push_back(*input);
    }
    WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> outputs,
                            ConvertNode(node, opset_, inputs, builder_));
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const std::string& name = node.outputs[i];
      if (name.empty()) continue;
      if (names_.contains(name)) {
        return Invalid(Place(node), ": '", name, "' is defined twice");
      }
      if (i < outputs.size()) {
        names_[name] = std::move(outputs[i]);
      } else {
        names_[name] = Unsupported("output ", i, " of ", Place(node));
      }
    }
    return absl::OkStatus();
  }

 private:
  int64_t opset_;
  GraphBuilder& builder_;
  NameMap<absl::StatusOr<Binding>> names_;
};

absl::StatusOr<Graph> Import(const Buffer& file,
                             const std::filesystem::path& path,
                             const OnnxOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(const ModelDef model, ReadModel(file, path));
  const std::vector<const NodeDef*> nodes = LiveNodes(model.graph);
  WELDNN_RETURN_IF_ERROR(CheckOperators(model.graph, nodes));
  if (model.opset < kFirstOpset || model.opset > kLastOpset) {
    return absl::UnimplementedError(
        absl::StrCat("the model has opset ", model.opset, ", but only ",
                     kFirstOpset, " to ", kLastOpset, " are supported"));
  }
  WELDNN_ASSIGN_OR_RETURN(const auto inputs, InputTypes(model.graph, options));

  GraphBuilder builder;
  Scope scope(model.graph, model.opset, builder);
  for (const auto& [name, type] : inputs) scope.AddInput(name, type);
  WELDNN_RETURN_IF_ERROR(builder.status());
  for (const NodeDef* node : nodes) {
    WELDNN_RETURN_IF_ERROR(scope.AddNode(*node));
  }
  NamedOperands outputs;
  for (const std::string& name : model.graph.outputs) {
    WELDNN_ASSIGN_OR_RETURN(Binding * output, scope.Find(name));
    const absl::StatusOr<Operand> operand = output->ToOperand(builder);
    WELDNN_RETURN_IF_ERROR(At("output '" + name + "'", operand.status()));
    outputs.emplace_back(name, *operand);
  }
  return builder.Build(outputs);
}

}  // namespace
}  // namespace onnx

absl::StatusOr<Graph> LoadOnnx(const std::filesystem::path& path,
                               const OnnxOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(const Buffer file, MapFile(path));
  absl::StatusOr<Graph> graph = onnx::Import(file, path, options);
  WELDNN_RETURN_IF_ERROR(At(path.string(), graph.status()));
  return graph;
}

}  // namespace weldnn
