#include "codegen/placement.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/value_type.h"
#include "graph/prim/aliasing.h"
#include "graph/prim/views.h"
#include "runtime/arena_planner.h"

namespace weldnn::codegen {
namespace {

using prim::Id;
using Kind = Operation::Kind;
using Space = Argument::Space;

// Until the arena is planned, a place in it has the index of its lifetime.
struct Storage {
  Space space;
  int index;
  Dims strides;
  int64_t element_bytes;
  Dim offset = 0;  // As in an Argument.
  Dim stride = 0;

  static Storage Dense(Space space, size_t index, const ValueType& type) {
    return {space, static_cast<int>(index), StridesOf(type.shape),
            BitWidth(type.data_type) / 8};
  }

  Storage From(int axis, const Dim& first) const {
    Storage part = *this;
    part.offset += first * strides[axis] * element_bytes;
    return part;
  }

  // The entry `first` along the first axis, and the next one with each turn of
  // a repeat if it `advances`.
  Storage Entry(const Dim& first, bool advances) const {
    Storage entry = From(0, first);
    if (advances) entry.stride = strides[0] * element_bytes;
    entry.strides.erase(entry.strides.begin());
    return entry;
  }

  Storage Of(const prim::Part& part) const {
    if (part.is_entry) return Entry(part.first, /*advances=*/false);
    return part.first == 0 ? *this : From(part.axis, part.first);
  }

  bool operator==(const Storage&) const = default;
};

Dim Padded(const Dim& bytes) { return RoundUp(bytes, Dim(Buffer::kAlignment)); }

// Which of the `ports` is the graph's `index`.
size_t PositionOf(const std::vector<Ports::Port>& ports, int index) {
  return std::ranges::find(ports, std::optional(index), &Ports::Port::index) -
         ports.begin();
}

bool OnlyCopies(const prim::Graph& body) {
  return std::ranges::all_of(body.nodes, [&](const prim::Node& node) {
    if (const auto* view = node.As<prim::View>())
      return view->origin == Dims(view->origin.size()) &&
             view->axes == prim::IdentityView(node.type.rank()).axes;
    return node.Is<prim::Input>() || node.Is(prim::Opcode::kCopy);
  });
}

class Placer {
 public:
  Placer(FormulaWriter& formulas, Program& program)
      : formulas_(formulas), program_(program), open_(*program.open) {}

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
      OpenSizes::Step& figures = open_.steps.emplace_back();
      Call& call = calls_.emplace_back(&region.kernel);
      call.is_needless =
          region.inputs.size() == 1 && region.outputs.size() == 1 &&
          storage[region.inputs[0]] == storage[region.outputs[0]] &&
          OnlyCopies(region.kernel.body);
      for (const std::vector<Id>* ids : {&region.inputs, &region.outputs}) {
        for (Id id : *ids) {
          const Storage& place = storage[id].value();
          step.arguments.push_back({place.space, place.index});
          figures.offsets.push_back(formulas_.Add(place.offset));
          figures.strides.push_back(formulas_.Add(place.stride));
          call.strides.push_back(place.strides);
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
    const Formulas offsets = StackArena();
    for (size_t i = 0; i < lifetimes_.size(); ++i) {
      const auto [bytes, first, last] = lifetimes_[i];
      if (first > last) continue;
      program_.blocks.push_back({.first_step = first, .last_step = last});
      open_.blocks.push_back({offsets[i], formulas_.Add(bytes_[i])});
    }
    for (size_t step = 0; step < program_.steps.size(); ++step) {
      std::vector<Argument>& arguments = program_.steps[step].arguments;
      for (size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].space != Space::kWorkspace) continue;
        Formula& offset = open_.steps[step].offsets[i];
        offset = formulas_.Apply(Kind::kAdd, offset,
                                 offsets[std::exchange(arguments[i].index, 0)]);
      }
    }
    return std::move(calls_);
  }

 private:
  static void Touch(Lifetime& lifetime, int first, int last) {
    lifetime.first_step = std::min(lifetime.first_step, first);
    lifetime.last_step = std::max(lifetime.last_step, last);
  }

  // The plan at the hints decides what lies on what. Gives the offsets.
  Formulas StackArena() {
    const Formula zero = formulas_.Add(0);
    Formulas offsets(lifetimes_.size(), zero);
    Formulas ends(lifetimes_.size(), zero);
    std::vector<bool> is_covered(lifetimes_.size());
    for (const auto& [i, supports] : Stack(lifetimes_, PlanArena(lifetimes_))) {
      for (const int support : supports) {
        offsets[i] = Higher(offsets[i], ends[support]);
        is_covered[support] = true;
      }
      ends[i] = formulas_.Apply(Kind::kAdd, offsets[i],
                                formulas_.Add(Padded(bytes_[i])));
    }
    open_.arena_bytes = zero;
    for (size_t i = 0; i < ends.size(); ++i) {
      if (!is_covered[i])
        open_.arena_bytes = Higher(open_.arena_bytes, ends[i]);
    }
    return offsets;
  }

  // Of two offsets, which are not negative.
  Formula Higher(Formula a, Formula b) {
    return a == formulas_.Add(0) ? b : formulas_.Apply(Kind::kMax, a, b);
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
    const Dim& bytes = bytes_.emplace_back(node.type.byte_size());
    const int64_t planned =
        bytes.is_number()
            ? bytes.number()
            : std::clamp<int64_t>(Hint(bytes), 1, kMaxTensorBytes);
    lifetimes_.push_back({planned, INT32_MAX, 0});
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
    program_.repeats.push_back({.begin = begin, .end = end});
    open_.turns.push_back(formulas_.Add(loop.shape()[0] - 1));
    // What comes from outside must last for all turns.
    for (const Storage& input : inputs) {
      if (input.space == Space::kWorkspace)
        Touch(lifetimes_[input.index], begin, end - 1);
    }
  }

  FormulaWriter& formulas_;
  Program& program_;
  OpenSizes& open_;
  std::vector<Call> calls_;
  std::vector<Lifetime> lifetimes_;  // At the hints.
  Dims bytes_;                       // Of each of those.
  std::map<std::pair<const std::byte*, int64_t>, size_t> constants_;
};

}  // namespace

std::vector<Call> Place(const prim::FusedGraph& fused, const Ports& ports,
                        FormulaWriter& formulas, Program& program) {
  const prim::Graph& graph = fused.graph;
  std::vector<Storage> inputs;
  for (const prim::Node& node : graph.nodes) {
    const auto* input = node.As<prim::Input>();
    if (input == nullptr) continue;
    inputs.resize(std::max<size_t>(inputs.size(), input->index + 1));
    inputs[input->index] = Storage::Dense(
        Space::kInput, PositionOf(ports.inputs, input->index), node.type);
  }
  std::vector<Storage> outputs;
  for (Id id : graph.outputs)
    outputs.push_back(Storage::Dense(
        Space::kOutput,
        PositionOf(ports.outputs, static_cast<int>(outputs.size())),
        graph[id].type));
  for (const auto& [input, output] : ports.growths) {
    const int index = ports.outputs[output].index.value();
    ValueType roomy = graph[graph.outputs[index]].type;
    roomy.shape.end()[-2] = ports.room;
    outputs[index] = Storage::Dense(Space::kOutput, output, roomy);
    if (const int past = ports.inputs[input].index.value();
        past < std::ssize(inputs))
      inputs[past] = outputs[index];
  }
  Placer placer(formulas, program);
  placer.PlaceGraph(fused, inputs, outputs);
  std::vector<Call> calls = std::move(placer).Finish();
  program.in_place = ports.in_place;
  if (!program.in_place) return calls;
  const Ports::Port& input = ports.inputs[program.in_place->input];
  const Ports::Port& output = ports.outputs[program.in_place->output];
  if (input.index && output.index &&
      !CanOverwrite(fused, *input.index, *output.index)) {
    OpenSizes& open = *program.open;
    program.in_place->copy.emplace();
    open.copy = open.arena_bytes;
    open.arena_bytes = formulas.Apply(
        Kind::kAdd, open.copy, formulas.Add(Padded(input.type.byte_size())));
  }
  return calls;
}

}  // namespace weldnn::codegen
