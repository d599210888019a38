#include "formats/onnx/flow/flow.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string_view>

#include "formats/onnx/allowance.h"
#include "formats/onnx/flow/flatten.h"
#include "formats/onnx/flow/roles.h"
#include "formats/onnx/flow/schedule.h"

namespace weldnn::onnx {
namespace {

using Slot = Flow::Slot;
using Block = Flow::Block;
using Step = Flow::Step;
using Ints = std::vector<int64_t>;

void CollectReads(const Step& step, std::set<Slot>& slots) {
  slots.insert(step.inputs.begin(), step.inputs.end());
  const auto add = [&](const Block& block) {
    slots.insert(block.outputs.begin(), block.outputs.end());
    for (const Step& inner : block.steps) CollectReads(inner, slots);
  };
  if (const auto* loop = std::get_if<Flow::Loop>(&step.action)) add(loop->body);
  if (const auto* branch = std::get_if<Flow::Branch>(&step.action)) {
    add(branch->then);
    add(branch->otherwise);
  }
}

// A block lets go of only its own data: it may run again.
void MarkSpent(Block& block) {
  std::set<Slot> held(block.inputs.begin(), block.inputs.end());
  for (const Step& step : block.steps)
    held.insert(step.outputs.begin(), step.outputs.end());
  held.erase(Flow::kNoSlot);
  for (const Slot slot : block.outputs) held.erase(slot);
  for (Step& step : std::views::reverse(block.steps)) {
    std::set<Slot> reads;
    CollectReads(step, reads);
    for (const Slot slot : reads) {
      if (held.erase(slot) > 0) step.spent.push_back(slot);
    }
  }
}

// It writes each block from its end, so that a value has a slot just if some
// step reads it by the time that its source comes up.
class Writer {
 public:
  Writer(const ModelDef& model, const GraphDef& graph)
      : model_(model), graph_(graph), roles_(graph), allowance_(model) {
    for (const InputDef& input : graph.inputs) inputs_[input.name] = &input;
    flow_.opset = model.opset;
  }

  absl::StatusOr<std::optional<Flow>> Run() {
    const std::vector<Part> parts = PartsOf(graph_);
    const auto is_cut = [](const Part& part) {
      return part.is_step || part.round > 0;
    };
    if (std::ranges::none_of(parts, is_cut)) return std::nullopt;
    flow_.main = Write(graph_, parts);
    WELDNN_RETURN_IF_ERROR(flow_.main.status);
    flow_.main.inputs.clear();
    const ModelSignature& signature = model_.signature;
    for (const auto* ports : {&signature.inputs, &signature.optional_inputs}) {
      for (const DeclaredPort& port : *ports)
        flow_.main.inputs.push_back(SlotIfRead(port.name));
    }
    return std::move(flow_);
  }

 private:
  // Whether it is a weight that no caller can replace.
  bool IsConstant(std::string_view name) const {
    const auto found = graph_.initializers.find(name);
    return found != graph_.initializers.end() && found->second.ok() &&
           !inputs_.contains(name);
  }
  bool IsAtHand(std::string_view name) const {
    return !graph_.initializers.contains(name) || IsConstant(name);
  }

  std::vector<Part> PartsOf(const GraphDef& graph) const {
    return Schedule(graph, roles_,
                    [&](std::string_view name) { return IsAtHand(name); });
  }

  Slot SlotOf(std::string_view name) {
    const auto [entry, is_new] = slots_.try_emplace(name, flow_.slots);
    if (is_new) ++flow_.slots;
    return entry->second;
  }
  Slot SlotIfRead(std::string_view name) const {
    const auto found = slots_.find(name);
    return found != slots_.end() ? found->second : Flow::kNoSlot;
  }

  // For a step's input or a block's output. `exports` are the block's.
  Slot Read(std::string_view name,
            const std::map<std::string_view, Slot>& exports) {
    if (name.empty()) return Flow::kNoSlot;
    if (exports.contains(name)) return exports.at(name);
    if (IsConstant(name) && !slots_.contains(name)) {
      flow_.constants.emplace_back(SlotOf(name),
                                   *graph_.initializers.find(name)->second);
    }
    return SlotOf(name);
  }

  Block Write(const GraphDef& graph, const std::vector<Part>& parts) {
    std::map<std::string_view, Slot> exports;
    for (const Part& part : parts) {
      for (const std::string_view name : part.exports)
        exports[name] = flow_.slots++;
    }
    Block block;
    for (const std::string& name : graph.outputs)
      block.outputs.push_back(Read(name, exports));
    for (const Part& part : std::views::reverse(parts)) {
      absl::StatusOr<Step> step = part.is_step
                                      ? WriteStep(*part.nodes[0], exports)
                                      : WriteStage(part, exports);
      if (!step.ok()) return {.status = step.status()};
      if (!step->outputs.empty()) block.steps.push_back(*std::move(step));
    }
    std::ranges::reverse(block.steps);
    for (const InputDef& input : graph.inputs)
      block.inputs.push_back(SlotIfRead(input.name));
    MarkSpent(block);
    return block;
  }

  Block WriteInner(const NodeDef& node, const absl::StatusOr<Subgraph>& graph,
                   size_t inputs, size_t least_outputs) {
    if (!graph.ok()) return {.status = At(Place(node), graph.status())};
    const GraphDef& inner = **graph;
    if (inner.inputs.size() == inputs && inner.outputs.size() >= least_outputs)
      return Write(inner, PartsOf(inner));
    return {.status = Invalid(Place(node), ": its graph has ",
                              inner.inputs.size(), " inputs and ",
                              inner.outputs.size(), " outputs, but needs ",
                              inputs, " and ", least_outputs)};
  }

  absl::StatusOr<Flow::Branch> WriteBranch(const NodeDef& node) {
    WELDNN_RETURN_IF_ERROR(CheckInputCount(
        node, 1, 1, [&](int input) { return !node.inputs[input].empty(); }));
    const auto write = [&](std::string_view name) {
      return WriteInner(node, AttributeReader(node, 0).Required<Subgraph>(name),
                        0, node.outputs.size());
    };
    return Flow::Branch{write("then_branch"), write("else_branch")};
  }

  absl::StatusOr<Flow::Loop> WriteLoop(const NodeDef& node) {
    WELDNN_RETURN_IF_ERROR(CheckInputCount(node, 2, kVariadic, [&](int input) {
      return input < 2 || !node.inputs[input].empty();
    }));
    AttributeReader reader(node, 0);
    WELDNN_ASSIGN_OR_RETURN(const auto body, reader.Required<Subgraph>("body"));
    const size_t carried = node.inputs.size() - 2;
    Flow::Loop loop = {WriteInner(node, body, node.inputs.size(),
                                  1 + std::max(carried, node.outputs.size()))};
    if (!loop.body.status.ok()) return loop;
    const size_t count = body->outputs.size() - 1 - carried;
    const auto each = [&](std::string_view name) {
      return reader.Find<Ints>(name).value_or(Ints(count));
    };
    const Ints axes = each("scan_output_axes");
    const Ints directions = each("scan_output_directions");
    WELDNN_RETURN_IF_ERROR(reader.status());
    WELDNN_RETURN_IF_ERROR(reader.CheckAllAttributesRead());
    if (axes.size() != count || directions.size() != count)
      return Invalid("each scanned output needs one axis and one direction");
    for (size_t i = 0; i < count; ++i) {
      loop.stacks.push_back(
          {axes[i], directions[i] != 0, body->output_types[1 + carried + i]});
    }
    return loop;
  }

  absl::Status WriteAction(const NodeDef& node, Step& step) {
    if (node.op == "If") {
      WELDNN_ASSIGN_OR_RETURN(step.action, WriteBranch(node));
    } else if (const Routine* routine = FindRoutine(node.op)) {
      step.action = Flow::RunRoutine{routine, node, flow_.routines++};
    } else {
      WELDNN_ASSIGN_OR_RETURN(Flow::Loop loop, WriteLoop(node));
      step.action = std::move(loop);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Step> WriteStep(
      const NodeDef& node, const std::map<std::string_view, Slot>& exports) {
    Step step = {Place(node)};
    WELDNN_RETURN_IF_ERROR(At(step.place, WriteAction(node, step)));
    for (const std::string& name : node.inputs)
      step.inputs.push_back(Read(name, exports));
    for (const std::string& name : node.outputs)
      step.outputs.push_back(SlotIfRead(name));
    return step;
  }

  absl::StatusOr<Step> WriteStage(
      const Part& part, const std::map<std::string_view, Slot>& exports) {
    Step step = {.action = Flow::RunStage{flow_.stages.size()}};
    ModelDef stage = {.opset = model_.opset, .file_bytes = model_.file_bytes};
    GraphDef& graph = stage.graph;
    for (const NodeDef* node : part.nodes) {
      graph.nodes.push_back(*node);
      for (const std::string& name : node->outputs) {
        if (!slots_.contains(name)) continue;
        graph.outputs.push_back(name);
        step.outputs.push_back(SlotOf(name));
      }
    }
    for (const std::string_view name : part.exports) {
      // A weight that is replaced is an input too, and needs another name.
      graph.outputs.push_back(absl::StrCat("weldnn: ", name));
      graph.nodes.push_back({"Identity",
                             std::string(name),
                             {std::string(name)},
                             {graph.outputs.back()}});
      step.outputs.push_back(exports.at(name));
    }
    Gather(part, stage, step);
    WELDNN_RETURN_IF_ERROR(allowance_.SpendOn(graph));
    for (const std::string& name : graph.outputs)
      stage.signature.outputs.push_back({name});
    flow_.stages.push_back(std::move(stage));
    return step;
  }

  // Gives the stage all that its nodes read. The import sorts them.
  void Gather(const Part& part, ModelDef& stage, Step& step) {
    std::set<const NodeDef*> nodes(part.nodes.begin(), part.nodes.end());
    Names unread = part.exports;
    for (const NodeDef* node : part.nodes) unread.merge(NamesRead(*node));
    for (Names seen = {""}; !unread.empty();) {
      const std::string_view name = unread.extract(unread.begin()).value();
      const NodeDef* source = roles_.ProducerOf(name);
      if (!seen.insert(name).second || nodes.contains(source)) continue;
      if (source != nullptr && roles_.Of(*source) == Role::kRepeated) {
        nodes.insert(source);
        unread.merge(NamesRead(*source));
        stage.graph.nodes.push_back(*source);
        continue;
      }
      const auto weight = graph_.initializers.find(name);
      if (weight != graph_.initializers.end()) {
        stage.graph.initializers.insert(*weight);
        if (!inputs_.contains(name)) continue;
      }
      stage.graph.inputs.push_back(
          inputs_.contains(name)
              ? *inputs_.at(name)
              : InputDef{std::string(name), absl::StatusOr<DataType>()});
      DeclaredPort& port = stage.signature.inputs.emplace_back();
      port.name = name;
      if (inputs_.contains(name) && inputs_.at(name)->data_type.ok())
        port.data_type = *inputs_.at(name)->data_type;
      step.inputs.push_back(SlotOf(name));
    }
  }

  const ModelDef& model_;
  const GraphDef& graph_;
  const Roles roles_;
  Allowance allowance_;
  std::map<std::string_view, const InputDef*> inputs_;
  std::map<std::string_view, Slot> slots_;
  Flow flow_;
};

}  // namespace

absl::StatusOr<std::optional<Flow>> CutIntoStages(const ModelDef& model) {
  WELDNN_ASSIGN_OR_RETURN(const GraphDef graph, Flatten(model));
  return Writer(model, graph).Run();
}

}  // namespace weldnn::onnx
