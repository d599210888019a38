#include "codegen/placement.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/arithmetic.h"
#include "base/strides.h"
#include "graph/prim/aliasing.h"
#include "runtime/arena_planner.h"

namespace weldnn::codegen {
namespace {

using prim::Id;
using Space = Argument::Space;

// Until the arena is planned, a place in it has the index of its lifetime.
struct Storage {
  Argument start;
  std::vector<int64_t> strides;
  int64_t element_bytes;

  static Storage Dense(Space space, size_t index, const TensorType& type) {
    return {{space, static_cast<int>(index)},
            RowMajorStrides(type.shape),
            BitWidth(type.data_type) / 8};
  }

  Storage From(int axis, int64_t first) const {
    Storage part = *this;
    part.start.offset += first * strides[axis] * element_bytes;
    return part;
  }

  // The entry `first` along the first axis, and the next one with each turn of
  // a repeat if it `advances`.
  Storage Entry(int64_t first, bool advances) const {
    Storage entry = From(0, first);
    if (advances) entry.start.stride = strides[0] * element_bytes;
    entry.strides.erase(entry.strides.begin());
    return entry;
  }

  Storage Of(const prim::Part& part) const {
    if (part.is_entry) return Entry(part.first, /*advances=*/false);
    return part.first == 0 ? *this : From(part.axis, part.first);
  }
};

class Placer {
 public:
  explicit Placer(Program& program) : program_(program) {}

  void PlaceGraph(const prim::FusedGraph& fused,
                  const std::vector<Storage>& inputs,
                  const std::vector<Storage>& outputs) {
    const std::vector<std::optional<Storage>> storage =
        Assign(fused, inputs, outputs);
    for (const prim::Region& region : fused.regions) {
      if (region.loop_body) {
        PlaceLoop(fused.graph, region, storage);
        continue;
      }
      Step& step = program_.steps.emplace_back();
      Call& call = calls_.emplace_back(&region.kernel);
      for (const std::vector<Id>* ids : {&region.inputs, &region.outputs}) {
        for (Id id : *ids) {
          step.arguments.push_back(storage[id].value().start);
          call.strides.push_back(storage[id].value().strides);
        }
      }
    }
  }

  std::vector<Call> Finish() && {
    for (int step = 0; step < std::ssize(program_.steps); ++step) {
      for (const Argument& argument : program_.steps[step].arguments) {
        if (argument.space == Space::kWorkspace)
          Touch(lifetimes_[argument.index], step, step);
      }
    }
    const ArenaPlan plan = PlanArena(lifetimes_);
    program_.arena_bytes = plan.bytes;
    program_.live_bytes = plan.live_bytes;
    for (size_t i = 0; i < lifetimes_.size(); ++i) {
      const auto [bytes, first, last] = lifetimes_[i];
      if (first <= last)
        program_.blocks.push_back({plan.offsets[i], bytes, first, last});
    }
    for (Step& step : program_.steps) {
      for (Argument& argument : step.arguments) {
        if (argument.space == Space::kWorkspace)
          argument.offset += plan.offsets[std::exchange(argument.index, 0)];
      }
    }
    return std::move(calls_);
  }

 private:
  static void Touch(Lifetime& lifetime, int first, int last) {
    lifetime.first_step = std::min(lifetime.first_step, first);
    lifetime.last_step = std::max(lifetime.last_step, last);
  }

  Storage Allocate(const prim::Node& node, const std::vector<Storage>& inputs) {
    if (const auto* input = node.As<prim::Input>()) return inputs[input->index];
    if (const auto* constant = node.As<prim::Constant>()) {
      const auto [entry, is_new] =
          constants_.try_emplace({constant->data.data(), constant->data.size()},
                                 program_.constants.size());
      if (is_new) program_.constants.push_back(constant->data);
      return Storage::Dense(Space::kConstant, entry->second, node.type);
    }
    lifetimes_.push_back({node.type.byte_size(), INT32_MAX, 0});
    return Storage::Dense(Space::kWorkspace, lifetimes_.size() - 1, node.type);
  }

  // Goes backward, since a value's place may be a part of its reader's.
  std::vector<std::optional<Storage>> Assign(
      const prim::FusedGraph& fused, const std::vector<Storage>& inputs,
      const std::vector<Storage>& outputs) {
    const prim::Graph& graph = fused.graph;
    std::vector<bool> used(graph.size());
    for (const prim::Region& region : fused.regions) {
      for (Id id : region.inputs) used[id] = true;
      for (Id id : region.outputs) used[id] = true;
    }
    std::vector<std::optional<Storage>> storage(graph.size());
    for (size_t i = 0; i < outputs.size(); ++i)
      storage[graph.outputs[i]] = outputs[i];
    for (Id id = graph.size() - 1; id >= 0; --id) {
      const prim::Node& node = graph[id];
      if (!storage[id] && used[id]) storage[id] = Allocate(node, inputs);
      for (const prim::Part& part : PartsOf(graph, node))
        storage[part.value] = storage[id].value().Of(part);
    }
    return storage;
  }

  void PlaceLoop(const prim::Graph& graph, const prim::Region& region,
                 const std::vector<std::optional<Storage>>& storage) {
    const prim::Node& loop = graph[region.outputs[0]];
    const Storage& states = storage[region.outputs[0]].value();
    std::vector<Storage> inputs = {states.Entry(0, /*advances=*/true)};
    for (int i = 1; i < std::ssize(loop.operands); ++i) {
      const Storage& operand = storage[loop.operands[i]].value();
      inputs.push_back(i <= loop.As<prim::Loop>()->sequences
                           ? operand.Entry(0, /*advances=*/true)
                           : operand);
    }
    const int begin = static_cast<int>(program_.steps.size());
    PlaceGraph(*region.loop_body, inputs, {states.Entry(1, /*advances=*/true)});
    const int end = static_cast<int>(program_.steps.size());
    program_.repeats.push_back({begin, end, loop.shape()[0] - 1});
    // What comes from outside must last for all turns.
    for (const Storage& input : inputs) {
      if (input.start.space == Space::kWorkspace)
        Touch(lifetimes_[input.start.index], begin, end - 1);
    }
  }

  Program& program_;
  std::vector<Call> calls_;
  std::vector<Lifetime> lifetimes_;
  std::map<std::pair<const std::byte*, int64_t>, size_t> constants_;
};

}  // namespace

std::vector<Call> Place(const prim::FusedGraph& fused, Program& program) {
  const prim::Graph& graph = fused.graph;
  std::vector<Storage> inputs(program.inputs.size());
  for (const prim::Node& node : graph.nodes) {
    if (const auto* input = node.As<prim::Input>())
      inputs[input->index] =
          Storage::Dense(Space::kInput, input->index, node.type);
  }
  std::vector<Storage> outputs;
  for (Id id : graph.outputs)
    outputs.push_back(
        Storage::Dense(Space::kOutput, outputs.size(), graph[id].type));
  Placer placer(program);
  placer.PlaceGraph(fused, inputs, outputs);
  std::vector<Call> calls = std::move(placer).Finish();
  if (std::optional<InPlace>& pair = program.in_place;
      pair && !CanOverwrite(fused, pair->input, pair->output)) {
    pair->copy = program.arena_bytes;
    program.arena_bytes += RoundUp(program.inputs[pair->input].type.byte_size(),
                                   Buffer::kAlignment);
  }
  return calls;
}

}  // namespace weldnn::codegen
