#include "formats/onnx/scope.h"

#include <utility>

#include "formats/onnx/admission.h"
#include "formats/onnx/convert_node.h"
#include "formats/onnx/node_order.h"

namespace weldnn::onnx {
namespace {

Symbols OpenSizesOf(const std::vector<Binding*>& inputs) {
  Symbols symbols;
  for (const Binding* input : inputs) {
    if (input == nullptr) continue;
    CollectSymbols(input->type.shape, symbols);
    input->CollectHeldSymbols(symbols);
  }
  return symbols;
}

}  // namespace

Scope::Scope(const GraphDef& graph, int64_t opset, ImportState& state)
    : graph_(graph), opset_(opset), state_(state) {
  for (const auto& [name, tensor] : graph.initializers) {
    if (tensor.ok()) {
      names_[name] = Binding::Of(*tensor);
    } else {
      names_[name] = At("initializer '" + name + "'", tensor.status());
    }
  }
}

void Scope::Bind(const std::string& name, Binding binding) {
  names_[name] = std::move(binding);
}

Outputs Scope::Convert() {
  WELDNN_RETURN_IF_ERROR(CheckOpset(opset_));
  WELDNN_RETURN_IF_ERROR(state_.allowance.SpendOn(graph_));
  WELDNN_RETURN_IF_ERROR(state_.allowance.SpendOn(arguments_));
  WELDNN_ASSIGN_OR_RETURN(const std::vector<const NodeDef*> nodes,
                          SortedLiveNodes(graph_));
  state_.node_count += std::ssize(nodes);
  WELDNN_RETURN_IF_ERROR(CheckExpansion(depth_, state_.node_count));
  for (const NodeDef* node : nodes) {
    NodeDef call = *node;
    WELDNN_RETURN_IF_ERROR(PassArguments(arguments_, state_.allowance, call));
    WELDNN_RETURN_IF_ERROR(AddNode(call));
  }
  std::vector<Binding> outputs;
  for (const std::string& name : graph_.outputs) {
    WELDNN_ASSIGN_OR_RETURN(const Binding* output, Find(name));
    if (output == nullptr) return Invalid("output '", name, "' has no value");
    outputs.push_back(*output);
  }
  return outputs;
}

absl::StatusOr<Binding*> Scope::Find(const std::string& name) {
  if (name.empty() || omitted_.contains(name)) return nullptr;
  const auto entry = names_.find(name);
  if (entry == names_.end()) {
    if (outer_ != nullptr) return outer_->Find(name);
    return Invalid("'", name, "' is used before it is defined");
  }
  WELDNN_RETURN_IF_ERROR(entry->second.status());
  return &*entry->second;
}

absl::Status Scope::AddNode(const NodeDef& node) {
  std::vector<Binding*> inputs;
  std::vector<size_t> sources;
  for (const std::string& name : node.inputs) {
    const absl::StatusOr<Binding*> input = Find(name);
    WELDNN_RETURN_IF_ERROR(At(Place(node), input.status()));
    inputs.push_back(*input);
    if (*input != nullptr && (*input)->origin)
      sources.push_back(*(*input)->origin);
  }
  state_.assumptions.set_place(Place(node));
  Outputs outputs = Dispatch(node, inputs);
  if (!outputs.ok()) {
    NoteFailure(inputs);
    return outputs.status();
  }
  // Where no input is computed at run time, only open sizes keep a result from
  // being known.
  Symbols open = sources.empty() ? OpenSizesOf(inputs) : Symbols();
  const size_t origin = open.empty()
                            ? state_.origins.AddResult(std::move(sources))
                            : state_.origins.AddSizes(std::move(open));
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const std::string& name = node.outputs[i];
    if (name.empty()) continue;
    if (names_.contains(name)) {
      return Invalid(Place(node), ": '", name, "' is defined twice");
    }
    if (i >= outputs->size()) {
      names_[name] = Unsupported("output ", i, " of ", Place(node));
      continue;
    }
    Binding& output = (*outputs)[i];
    state_.assumptions.NoteExtents(output.type.shape);
    if (!output.known && !output.sizes && !output.origin)
      output.origin = origin;
    names_[name] = std::move(output);
  }
  return absl::OkStatus();
}

void Scope::NoteFailure(const std::vector<Binding*>& inputs) {
  std::vector<size_t> wanted;
  for (const Binding* input : inputs) {
    if (input != nullptr && input->wanted && input->origin)
      wanted.push_back(*input->origin);
  }
  state_.wanted.merge(state_.origins.InputsBehind(wanted));
  // The node that failed comes before the calls and branches around it.
  if (state_.suspects.empty())
    state_.suspects = wanted.empty() ? OpenSizesOf(inputs)
                                     : state_.origins.SizesBehind(wanted);
}

Outputs Scope::Dispatch(const NodeDef& node,
                        const std::vector<Binding*>& inputs) {
  if (node.op == "If") return TakeBranch(node, inputs);
  if (FindConverter(node.op) != nullptr) {
    return ConvertNode(node, opset_, inputs, state_.builder, state_.allowance,
                       state_.assumptions, state_.unchecked);
  }
  if (NeedsStages(node.op)) {
    return absl::UnimplementedError(
        Place(node) +
        ": runs between compiled stages, so the model is no single graph; run "
        "it in a session");
  }
  const FunctionDef* function = FindFunction(state_.model, node.op);
  if (function == nullptr) return UnsupportedOperators(state_.model);
  return CallFunction(node, *function, inputs);
}

Outputs Scope::TakeBranch(const NodeDef& node,
                          const std::vector<Binding*>& inputs) {
  NodeView view(node, opset_, inputs, state_.builder, state_.allowance,
                state_.assumptions);
  if (!view.Has(0)) return Invalid(Place(node), ": input 0 is missing");
  const absl::StatusOr<Number> condition = view.KnownScalar(0);
  WELDNN_RETURN_IF_ERROR(At(Place(node), condition.status()));
  const absl::StatusOr<Subgraph> graph = view.Required<Subgraph>(
      condition->As<bool>() ? "then_branch" : "else_branch");
  WELDNN_RETURN_IF_ERROR(At(Place(node), graph.status()));
  Scope branch(**graph, opset_, state_);
  branch.depth_ = depth_ + 1;
  branch.outer_ = this;
  branch.arguments_ = arguments_;
  return branch.Convert();
}

Outputs Scope::CallFunction(const NodeDef& node, const FunctionDef& function,
                            const std::vector<Binding*>& inputs) {
  const std::vector<InputDef>& parameters = function.body.inputs;
  WELDNN_RETURN_IF_ERROR(CheckCall(node, function));
  Scope body(function.body, function.opset.value_or(opset_), state_);
  body.depth_ = depth_ + 1;
  body.arguments_ = node.attributes;
  body.arguments_.insert(function.defaults.begin(), function.defaults.end());
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (i < inputs.size() && inputs[i] != nullptr) {
      body.Bind(parameters[i].name, *inputs[i]);
    } else {
      body.omitted_.insert(parameters[i].name);
    }
  }
  return body.Convert();
}

}  // namespace weldnn::onnx
