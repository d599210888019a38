#include "formats/onnx/flow/flatten.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "formats/onnx/admission.h"
#include "formats/onnx/allowance.h"
#include "formats/onnx/attribute_reader.h"
#include "formats/onnx/node_order.h"

namespace weldnn::onnx {
namespace {

using Ints = std::vector<int64_t>;
using NameList = std::vector<std::string>;

// One graph, branch or function body.
struct Frame {
  const GraphDef& graph;
  int64_t opset;
  int depth = 0;
  const Frame* outer = nullptr;     // A branch sees the names around it.
  NameMap<AttributeDef> arguments;  // Of the function that it is in.
  NameMap<std::string> renamed;     // To "" for an input that was left out.

  absl::StatusOr<std::string> Find(const std::string& name) const {
    if (name.empty()) return name;
    if (const auto own = renamed.find(name); own != renamed.end())
      return own->second;
    if (outer != nullptr) return outer->Find(name);
    return Invalid("'", name, "' is used before it is defined");
  }
};

class Flattener {
 public:
  explicit Flattener(const ModelDef& model) : model_(model) {}

  absl::StatusOr<GraphDef> Run() {
    Frame frame = {model_.graph, model_.opset};
    WELDNN_ASSIGN_OR_RETURN(GraphDef graph, Copy(frame));
    graph.initializers = std::move(initializers_);
    return graph;
  }

 private:
  std::string Fresh(const std::string& name) {
    std::string fresh = name;
    while (int& count = uses_[fresh]) fresh = absl::StrCat(name, "#", count++);
    uses_[fresh] = 1;
    return fresh;
  }

  absl::StatusOr<GraphDef> Copy(Frame& frame) {
    GraphDef graph = {.inputs = frame.graph.inputs,
                      .output_types = frame.graph.output_types};
    for (InputDef& input : graph.inputs) {
      const auto [entry, is_new] = frame.renamed.try_emplace(input.name);
      if (is_new) entry->second = Fresh(input.name);
      input.name = entry->second;
    }
    WELDNN_ASSIGN_OR_RETURN(graph.outputs, AddNodes(frame, graph.nodes));
    return graph;
  }

  // Gives the graph's outputs.
  absl::StatusOr<NameList> AddNodes(Frame& frame, std::vector<NodeDef>& nodes) {
    WELDNN_RETURN_IF_ERROR(CheckOpset(frame.opset));
    WELDNN_RETURN_IF_ERROR(allowance_.SpendOn(frame.graph));
    WELDNN_RETURN_IF_ERROR(allowance_.SpendOn(frame.arguments));
    WELDNN_ASSIGN_OR_RETURN(const auto live, SortedLiveNodes(frame.graph));
    node_count_ += std::ssize(live);
    WELDNN_RETURN_IF_ERROR(CheckExpansion(frame.depth, node_count_));
    for (const auto& [name, tensor] : frame.graph.initializers) {
      const auto [entry, is_new] = frame.renamed.try_emplace(name);
      if (is_new) entry->second = Fresh(name);
      // Only the main graph's inputs can do without their values.
      if (is_new || frame.depth == 0) initializers_[entry->second] = tensor;
    }
    for (const NodeDef* node : live) {
      WELDNN_ASSIGN_OR_RETURN(const NameList outputs,
                              AddNode(frame, *node, nodes));
      for (size_t i = 0; i < outputs.size(); ++i) {
        const std::string& name = node->outputs[i];
        if (!name.empty() && !frame.renamed.emplace(name, outputs[i]).second)
          return Invalid(Place(*node), ": '", name, "' is defined twice");
      }
    }
    NameList outputs;
    for (const std::string& name : frame.graph.outputs) {
      WELDNN_ASSIGN_OR_RETURN(outputs.emplace_back(), frame.Find(name));
      if (outputs.back().empty())
        return Invalid("output '", name, "' has no value");
    }
    return outputs;
  }

  // Gives what its outputs are called now.
  absl::StatusOr<NameList> AddNode(const Frame& frame, NodeDef node,
                                   std::vector<NodeDef>& nodes) {
    node.opset = frame.opset;
    for (std::string& name : node.inputs) {
      const absl::StatusOr<std::string> found = frame.Find(name);
      WELDNN_RETURN_IF_ERROR(At(Place(node), found.status()));
      name = *found;
    }
    for (auto& [name, attribute] : node.attributes) {
      if (const auto* graph = std::get_if<Subgraph>(&attribute))
        attribute = CopyInner(frame, **graph);
    }
    WELDNN_RETURN_IF_ERROR(PassArguments(frame.arguments, allowance_, node));
    if (const FunctionDef* function = FindFunction(model_, node.op))
      return Inline(frame, node, *function, nodes);
    const bool has_one_output = node.outputs.size() == 1;
    if (node.op == "Identity" && has_one_output && node.attributes.empty() &&
        node.inputs.size() == 1 && !node.inputs[0].empty())
      return node.inputs;

    for (std::string& name : node.outputs)
      name = name.empty() ? "" : Fresh(name);
    if (node.op == "Constant" && has_one_output && node.inputs.empty() &&
        node.attributes.size() == 1) {
      if (auto value = AttributeReader(node, 0).Find<TensorDef>("value")) {
        initializers_[node.outputs[0]] = *std::move(value);
        return node.outputs;
      }
    }
    if (node.op == "Scan")
      WELDNN_RETURN_IF_ERROR(At(Place(node), SpellAsLoop(node, nodes)));
    return nodes.emplace_back(std::move(node)).outputs;
  }

  AttributeDef CopyInner(const Frame& outer, const GraphDef& inner) {
    Frame frame = {inner, outer.opset, outer.depth + 1, &outer,
                   outer.arguments};
    absl::StatusOr<GraphDef> graph = Copy(frame);
    if (!graph.ok()) return graph.status();
    return std::make_shared<const GraphDef>(*std::move(graph));
  }

  absl::StatusOr<NameList> Inline(const Frame& caller, const NodeDef& node,
                                  const FunctionDef& function,
                                  std::vector<NodeDef>& nodes) {
    WELDNN_RETURN_IF_ERROR(CheckCall(node, function));
    Frame frame = {function.body, function.opset.value_or(caller.opset),
                   caller.depth + 1, nullptr, node.attributes};
    frame.arguments.insert(function.defaults.begin(), function.defaults.end());
    for (size_t i = 0; const InputDef& parameter : function.body.inputs)
      frame.renamed[parameter.name] =
          i < node.inputs.size() ? node.inputs[i++] : "";
    WELDNN_ASSIGN_OR_RETURN(NameList outputs, AddNodes(frame, nodes));
    outputs.resize(std::min(outputs.size(), node.outputs.size()));
    return outputs;
  }

  // The body takes each entry out of its whole tensor itself, by its count of
  // trips, so that it fuses with what reads it.
  absl::Status SpellAsLoop(NodeDef& scan, std::vector<NodeDef>& nodes) {
    AttributeReader reader(scan, 0);
    if (reader.opset() < 9) return Unsupported("opset ", reader.opset());
    WELDNN_ASSIGN_OR_RETURN(const auto old, reader.Required<Subgraph>("body"));
    WELDNN_ASSIGN_OR_RETURN(const int64_t count,
                            reader.Required<int64_t>("num_scan_inputs"));
    const int64_t states = std::ssize(scan.inputs) - count;
    if (count < 1 || states < 0 || old->inputs.size() != scan.inputs.size())
      return Invalid("num_scan_inputs and the body do not fit the inputs");
    const auto each = [&](std::string_view name) {
      return reader.Find<Ints>(name).value_or(Ints(count));
    };
    const Ints axes = each("scan_input_axes");
    const Ints directions = each("scan_input_directions");
    WELDNN_RETURN_IF_ERROR(reader.status());
    if (std::ssize(axes) != count || std::ssize(directions) != count)
      return Invalid("each scanned input needs one axis and one direction");

    const auto add = [&](std::vector<NodeDef>& to, std::string op,
                         NameList inputs,
                         NameMap<AttributeDef> attributes = {}) {
      to.push_back({std::move(op), scan.label, std::move(inputs),
                    NameList{Fresh(scan.label)}, std::move(attributes)});
      to.back().opset = scan.opset;
      return to.back().outputs[0];
    };
    const auto number = [&](int64_t value) {
      return add(nodes, "Constant", {}, {{"value_int", value}});
    };
    // By the longest, so that a shorter input fails the check of its indices.
    std::string trips;
    for (int64_t i = 0; i < count; ++i) {
      const std::string length = add(
          nodes, "Gather",
          {add(nodes, "Shape", {scan.inputs[states + i]}), number(axes[i])});
      trips = i == 0 ? length : add(nodes, "Max", {trips, length});
    }
    GraphDef body = *old;
    body.inputs.resize(states);
    const std::string trip = Fresh("trip");
    const std::string goes_on = Fresh("condition");
    body.inputs.insert(body.inputs.begin(),
                       {{trip, DataType::kInt64}, {goes_on, DataType::kUint8}});
    body.outputs.insert(body.outputs.begin(), goes_on);
    body.output_types.emplace(body.output_types.begin());
    std::vector<NodeDef> picks;
    for (int64_t i = 0; i < count; ++i) {
      const std::string index =
          directions[i] == 0 ? trip : add(picks, "Sub", {number(-1), trip});
      add(picks, "Gather", {scan.inputs[states + i], index},
          {{"axis", axes[i]}});
      picks.back().label =
          absl::StrCat("input ", states + i, " of Scan ", scan.label);
      picks.back().outputs = {old->inputs[states + i].name};
    }
    body.nodes.insert(body.nodes.begin(), picks.begin(), picks.end());
    scan.inputs.resize(states);
    scan.inputs.insert(scan.inputs.begin(), {trips, ""});
    for (const char* name :
         {"num_scan_inputs", "scan_input_axes", "scan_input_directions"})
      scan.attributes.erase(name);
    scan.attributes["body"] = std::make_shared<const GraphDef>(std::move(body));
    return absl::OkStatus();
  }

  const ModelDef& model_;
  Allowance allowance_{model_};
  int64_t node_count_ = 0;
  NameMap<int> uses_;
  NameMap<absl::StatusOr<TensorDef>> initializers_;
};

}  // namespace

absl::StatusOr<GraphDef> Flatten(const ModelDef& model) {
  return Flattener(model).Run();
}

}  // namespace weldnn::onnx
