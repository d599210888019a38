#include "api/driver/wasm/flow.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>
#include <variant>

#include "api/driver/input_sizes.h"
#include "api/driver/likely_sizes.h"
#include "api/driver/wasm/slot_types.h"
#include "base/element.h"
#include "base/quoted.h"
#include "base/status.h"
#include "formats/onnx/converters/converters.h"
#include "formats/onnx/flow/flow.h"

namespace weldnn {
namespace {

using onnx::Flow;
using wasm::kNoSlot;
using wasm::Slot;
using Types = std::vector<SlotType>;

static_assert(kNoSlot == Flow::kNoSlot);

constexpr onnx::Duties kDuties = {.checks_indices = true,
                                  .checks_guesses = true};
// Of its inputs' ranks, for one stage.
constexpr size_t kMaxCombinations = 16;
// Each makes the types more general, and loops within loops multiply them.
constexpr int kMaxRounds = 1024;

template <typename... Parts>
absl::Status Refused(const Parts&... parts) {
  return absl::UnimplementedError(
      absl::StrCat(parts..., ", which WebAssembly does not support"));
}

wasm::Plan::Port PortOf(const std::string& name, const SlotType& type) {
  return {
      name, type.data_type,
      type.shapes.size() == 1 ? std::optional(type.shapes[0]) : std::nullopt};
}

SlotType Scalar(DataType type) {
  return {type, /*is_bool=*/type == DataType::kUint8, {Dims()}};
}

// The importer's own words ask for a value, which a session would have.
absl::StatusOr<ModelGraph> ImportStage(const onnx::ModelDef& stage,
                                       const PortTypes& inputs,
                                       onnx::Duties duties) {
  bool needs_value = false;
  const auto no_value = [&](const std::string& /*input*/) {
    needs_value = true;
    return std::optional<Tensor>();
  };
  absl::StatusOr<ModelGraph> graph = Import(stage, inputs, no_value, duties);
  if (!needs_value) return graph;
  const std::string_view message = graph.status().message();
  return Refused(message.substr(0, message.rfind("; give the value")),
                 "; so a size depends on data");
}

class Planner {
 public:
  Planner(Flow flow, WasmPrograms& programs)
      : flow_(std::move(flow)), programs_(programs), types_(flow_.slots) {}

  absl::StatusOr<wasm::Plan> Run(const ModelSignature& signature,
                                 const PortTypes& inputs) {
    wasm::Plan plan;
    for (const auto& [slot, tensor] : flow_.constants) {
      SlotType& type = types_[slot].emplace(
          SlotType{tensor.type.data_type, tensor.is_bool, {tensor.type.shape}});
      if (!IsFloat(type.data_type) && tensor.type.element_count() == 1)
        type.value = tensor.Get(0).As<int64_t>();
      plan.constants.push_back({slot, tensor});
    }
    std::vector<DeclaredPort> declared = signature.inputs;
    std::ranges::copy(signature.optional_inputs, std::back_inserter(declared));
    std::vector<Slot> slots;
    Types types;
    for (const auto& [name, type] : inputs) {
      const auto port = std::ranges::find(declared, name, &DeclaredPort::name);
      plan.inputs.push_back({name, type.data_type, type.shape, port->is_bool});
      slots.push_back(flow_.main.inputs[port - declared.begin()]);
      types.push_back({type.data_type, port->is_bool, {names_.Of(type.shape)}});
    }
    flow_.main.inputs = std::move(slots);
    WELDNN_ASSIGN_OR_RETURN(plan.main, Plan(flow_.main, types));
    for (size_t i = 0; i < types.size(); ++i)
      plan.outputs.push_back(PortOf(signature.outputs[i].name, types[i]));
    return plan;
  }

 private:
  // Takes the types of the block's inputs out of `types`, and leaves those of
  // its outputs there.
  absl::StatusOr<wasm::Block> Plan(const Flow::Block& block, Types& types) {
    WELDNN_RETURN_IF_ERROR(block.status);
    wasm::Block planned = {.inputs = block.inputs, .outputs = block.outputs};
    Store(block.inputs, types);
    for (const Flow::Step& step : block.steps) {
      wasm::Step own = {step.place, {}, step.inputs, step.outputs, step.spent};
      WELDNN_ASSIGN_OR_RETURN(
          types,
          std::visit([&](const auto& x) { return Plan(x, own); }, step.action));
      Store(step.outputs, types);
      planned.steps.push_back(std::move(own));
    }
    WELDNN_ASSIGN_OR_RETURN(types, Load(block.outputs));
    return planned;
  }

  void Store(const std::vector<Slot>& slots, const Types& types) {
    for (size_t i = 0; i < slots.size(); ++i) {
      if (slots[i] != kNoSlot) types_[slots[i]] = types[i];
    }
  }

  absl::StatusOr<Types> Load(absl::Span<const Slot> slots) const {
    Types types;
    for (const Slot slot : slots) {
      if (slot == kNoSlot || !types_[slot])
        return Refused("a value is no tensor");
      types.push_back(*types_[slot]);
    }
    return types;
  }

  absl::StatusOr<Types> Plan(const Flow::RunStage& action, wasm::Step& step) {
    return Plan(flow_.stages[action.stage], step);
  }

  // One that has a converter too is a stage of one node.
  absl::StatusOr<Types> Plan(const Flow::RunRoutine& action, wasm::Step& step) {
    const onnx::NodeDef& node = action.node;
    if (onnx::FindConverter(node.op) == nullptr ||
        node.op.starts_with("Sequence") || node.op.ends_with("Sequence"))
      return Refused(step.place, ": runs as C++ between a model's stages");
    onnx::ModelDef stage = {.opset = flow_.opset};
    stage.graph.nodes = {node};
    const std::vector<Slot> inputs = std::exchange(step.inputs, {});
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::string& name = node.inputs[i];
      const auto constant = std::ranges::find(
          flow_.constants, inputs[i], [](const auto& x) { return x.first; });
      if (constant != flow_.constants.end()) {
        stage.graph.initializers.emplace(name, constant->second);
      } else if (inputs[i] != kNoSlot &&
                 std::ranges::count(step.inputs, inputs[i]) == 0) {
        stage.graph.inputs.push_back({name, absl::StatusOr<DataType>()});
        step.inputs.push_back(inputs[i]);
      }
    }
    stage.graph.outputs = node.outputs;
    return Plan(std::move(stage), step);
  }

  absl::StatusOr<Types> Plan(onnx::ModelDef stage, wasm::Step& step) {
    WELDNN_ASSIGN_OR_RETURN(const std::vector<PortTypes> calls,
                            Calls(stage, step));
    OpenModel model = {.is_onnx = true, .duties = kDuties};
    model.make = [&](const PortTypes& inputs, onnx::Duties duties) {
      return ImportStage(stage, inputs, duties);
    };
    auto& planned = step.action.emplace<wasm::Stage>();
    std::vector<ModelGraph> graphs;
    absl::Status refusal;
    for (const PortTypes& inputs : calls) {
      absl::StatusOr<ModelGraph> first = FirstGraph(model, inputs);
      if (absl::IsInvalidArgument(first.status())) {
        refusal.Update(first.status());
        continue;
      }
      WELDNN_RETURN_IF_ERROR(first.status());
      WELDNN_ASSIGN_OR_RETURN(std::vector<ModelGraph> added,
                              programs_.Add(model, *std::move(first), planned));
      std::ranges::move(added, std::back_inserter(graphs));
    }
    if (graphs.empty()) return refusal;
    Types types;
    while (types.size() < step.outputs.size()) {
      WELDNN_ASSIGN_OR_RETURN(SlotType type,
                              names_.TypeOfOutput(graphs, types.size()));
      types.push_back(std::move(type));
    }
    return types;
  }

  // The types of a stage's inputs, for each combination of their ranks. The
  // step loses those that are weights which no caller replaces.
  absl::StatusOr<std::vector<PortTypes>> Calls(onnx::ModelDef& stage,
                                               wasm::Step& step) const {
    std::vector<PortTypes> calls = {{}};
    const std::vector<Slot> slots = std::exchange(step.inputs, {});
    for (size_t i = 0; i < slots.size(); ++i) {
      const std::optional<SlotType>& type = types_[slots[i]];
      if (!type) continue;
      onnx::InputDef& input = stage.graph.inputs[i];
      input.is_bool = type->is_bool;
      step.inputs.push_back(slots[i]);
      std::vector<PortTypes> longer;
      for (const PortTypes& call : calls) {
        for (const Dims& shape : type->shapes)
          longer.emplace_back(call).emplace_back(
              input.name, ValueType(type->data_type, shape));
      }
      calls = std::move(longer);
      if (calls.size() > kMaxCombinations)
        return Refused("the ranks of ", Quoted(input.name),
                       " and other values vary in over ", kMaxCombinations,
                       " ways");
    }
    return calls;
  }

  // At the hints that earlier stages had, or else at any that will do.
  absl::StatusOr<ModelGraph> FirstGraph(OpenModel& model,
                                        const PortTypes& inputs) const {
    model.inputs = inputs;
    for (auto& [name, type] : model.inputs)
      type.shape = names_.Hinted(type.shape);
    absl::StatusOr<ModelGraph> graph = AtLikelySizes(model);
    if (!absl::IsInvalidArgument(graph.status()) || model.inputs == inputs)
      return graph;
    model.inputs = inputs;
    return AtLikelySizes(model);
  }

  // A block that is invalid is an error only if it is run. It has no `types`.
  absl::StatusOr<wasm::Block> PlanBranch(const Flow::Block& block,
                                         std::optional<Types>& types) {
    const WasmPrograms::Mark mark = programs_.mark();
    absl::StatusOr<wasm::Block> planned = Plan(block, types.emplace());
    if (!absl::IsInvalidArgument(planned.status())) return planned;
    types.reset();
    programs_.DropSince(mark);
    return wasm::Block{.error = std::string(planned.status().message())};
  }

  absl::StatusOr<Types> Plan(const Flow::Branch& branch, wasm::Step& step) {
    auto& planned = step.action.emplace<wasm::Branch>();
    std::optional<Types> then;
    std::optional<Types> otherwise;
    WELDNN_ASSIGN_OR_RETURN(planned.then, PlanBranch(branch.then, then));
    WELDNN_ASSIGN_OR_RETURN(planned.otherwise,
                            PlanBranch(branch.otherwise, otherwise));
    if (!then && !otherwise) return Invalid(planned.then.error);
    if (!then || !otherwise) return then ? *then : *otherwise;
    then->resize(step.outputs.size());
    return Union(names_, step.place).Of(*std::move(then), *otherwise);
  }

  absl::StatusOr<Types> Plan(const Flow::Loop& loop, wasm::Step& step) {
    auto& planned = step.action.emplace<wasm::Loop>();
    // The condition and the carried values.
    WELDNN_ASSIGN_OR_RETURN(Types state,
                            Load(absl::MakeSpan(step.inputs).subspan(2)));
    state.insert(state.begin(), step.inputs[1] == kNoSlot
                                    ? Scalar(DataType::kUint8)
                                    : types_[step.inputs[1]].value());
    Union trips(names_, step.place);
    const WasmPrograms::Mark mark = programs_.mark();
    Types results;
    for (Types before; before != state;) {
      if (++rounds_ > kMaxRounds)
        return Refused(step.place, ": the types in its loops keep changing");
      programs_.DropSince(mark);
      before = results = state;
      results.insert(results.begin(), Scalar(DataType::kInt64));
      WELDNN_ASSIGN_OR_RETURN(planned.body, Plan(loop.body, results));
      WELDNN_ASSIGN_OR_RETURN(state, trips.Of(std::move(state), results));
    }
    const Dim count = CountOfTrips(loop, step);
    for (const Flow::Stack& stack : loop.stacks) {
      SlotType entry = results[state.size()];
      WELDNN_RETURN_IF_ERROR(
          At(step.place, Stack(stack, count, entry, planned)));
      state.push_back(std::move(entry));
    }
    state.erase(state.begin());
    return state;
  }

  Dim CountOfTrips(const Flow::Loop& loop, const wasm::Step& step) {
    const std::optional<Dim> most = step.inputs[0] == kNoSlot
                                        ? std::nullopt
                                        : types_[step.inputs[0]].value().value;
    const bool may_stop = step.inputs[1] != kNoSlot ||
                          loop.body.outputs[0] != loop.body.inputs[1];
    // Exporters spell "no limit" as a huge number.
    constexpr int64_t kMostLikelyTrips = 4096;
    const int64_t hint = most ? names_.HintOf(*most) : 0;
    const bool is_likely = hint > 0 && hint <= kMostLikelyTrips;
    if (is_likely && !may_stop) return *most;
    return names_.Fresh("the trips of " + step.place, is_likely ? hint : 0);
  }

  // Makes `type` that of `count` such entries.
  static absl::Status Stack(const Flow::Stack& stack, const Dim& count,
                            SlotType& type, wasm::Loop& loop) {
    if (type.shapes.size() > 1 || BitWidth(type.data_type) < 8)
      return Refused("a scanned output has 4 bits, or more than one rank");
    Dims& shape = type.shapes[0];
    WELDNN_ASSIGN_OR_RETURN(
        const int64_t axis,
        onnx::ResolveAxis(stack.axis, static_cast<int>(shape.size()) + 1));
    TensorType empty = {type.data_type};
    for (const Dim& extent : shape)
      empty.shape.push_back(extent.is_number() ? extent.number() : 0);
    empty.shape.insert(empty.shape.begin() + axis, 0);
    loop.stacks.push_back({axis, stack.is_reversed, std::move(empty)});
    shape.insert(shape.begin() + axis, count);
    type.value.reset();
    return absl::OkStatus();
  }

  Flow flow_;
  WasmPrograms& programs_;
  SizeNames names_;
  std::vector<std::optional<SlotType>> types_;  // By their slots.
  int rounds_ = 0;
};

}  // namespace

absl::StatusOr<wasm::Plan> PlanOneStage(const OpenModel& model,
                                        ModelGraph first,
                                        WasmPrograms& programs) {
  OpenModel checked = model;
  // With fixed sizes, an index that is out of range is clamped.
  if (model.is_onnx && !SymbolsOf(first.ports.inputs).empty()) {
    checked.duties = kDuties;
    WELDNN_ASSIGN_OR_RETURN(first, checked.at(first.ports.inputs));
  }
  wasm::Plan plan;
  for (const auto& [name, type] : first.ports.inputs)
    plan.inputs.push_back(
        {name, type.data_type, type.shape, model.bools.contains(name)});
  PortTypes outputs = first.ports.outputs;
  if (!first.indices.empty()) outputs.pop_back();
  wasm::Stage stage;
  WELDNN_ASSIGN_OR_RETURN(const std::vector<ModelGraph> graphs,
                          programs.Add(checked, std::move(first), stage));
  SizeNames names;
  for (const auto& [name, first_type] : outputs) {
    WELDNN_ASSIGN_OR_RETURN(const SlotType type,
                            names.TypeOfOutput(graphs, plan.outputs.size()));
    plan.outputs.push_back(PortOf(name, type));
  }
  wasm::Block& main = plan.main;
  main.inputs.resize(plan.inputs.size());
  main.outputs.resize(plan.outputs.size());
  std::iota(main.inputs.begin(), main.inputs.end(), 0);
  std::iota(main.outputs.begin(), main.outputs.end(), main.inputs.size());
  main.steps.push_back({"", std::move(stage), main.inputs, main.outputs});
  return plan;
}

absl::StatusOr<wasm::Plan> PlanStages(const onnx::ModelDef& model,
                                      const PortTypes& inputs,
                                      WasmPrograms& programs) {
  WELDNN_ASSIGN_OR_RETURN(std::optional<Flow> flow, onnx::CutIntoStages(model));
  return Planner(std::move(flow).value(), programs)
      .Run(model.signature, inputs);
}

}  // namespace weldnn
