#include "formats/onnx/flow/schedule.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

namespace weldnn::onnx {
namespace {

// A graph runs in rounds, each of its steps and then of its stages.
class Scheduler {
 public:
  Scheduler(const Roles& roles,
            absl::FunctionRef<bool(std::string_view)> is_at_hand)
      : roles_(roles), is_at_hand_(is_at_hand) {}

  void Add(const NodeDef& node) {
    const Role role = roles_.Of(node);
    std::set<int> causes;
    for (const std::string_view name : NamesRead(node))
      causes.insert(facts_[name].cause);
    causes.erase(0);
    // A concat of many steps' results runs as a routine. Any of its parts may
    // be empty, and compiled it would need a program for each choice of those.
    constexpr size_t kMostCauses = 2;
    const bool is_step = role == Role::kStep ||
                         (role == Role::kCompiled && node.op == "Concat" &&
                          causes.size() > kMostCauses);
    Facts facts = is_step ? AddStep(node) : AddToStage(node, role);
    facts.cause = is_step || causes.size() > 1 ? ++causes_
                  : causes.empty()             ? 0
                                               : *causes.begin();
    for (const std::string& name : node.outputs) {
      if (!name.empty()) facts_[name] = facts;
    }
  }

  // Gives the first round whose steps can read it.
  int Provide(std::string_view name) {
    const Facts& facts = facts_[name];
    const NodeDef* source = roles_.ProducerOf(name);
    if (source != nullptr ? roles_.Of(*source) != Role::kRepeated
                          : name.empty() || is_at_hand_(name))
      return facts.ready;
    if (exported_.insert(name).second)
      Join(NewItem({.round = facts.round, .exported = name}), facts.item);
    return facts.round + 1;
  }

  std::vector<Part> Finish() {
    std::map<std::tuple<int, bool, size_t>, Part> parts;
    for (size_t i = 0; i < items_.size(); ++i) {
      const Item& item = items_[i];
      Part& part = parts[{item.round, !item.is_step, Leader(i)}];
      part.is_step = item.is_step;
      part.round = item.round;
      if (item.node != nullptr) {
        part.nodes.push_back(item.node);
      } else {
        part.exports.insert(item.exported);
      }
    }
    std::vector<Part> ordered;
    ordered.reserve(parts.size());
    for (auto& [key, part] : parts) ordered.push_back(std::move(part));
    return ordered;
  }

 private:
  // Of a value. Those from outside the graph have the defaults.
  struct Facts {
    int round = 0;  // The first whose stages can read it.
    int ready = 0;  // The first that starts with it, or with all that it needs.
    // A stage that reads it in `round` must hold this one too.
    std::optional<size_t> item;
    // A number for the steps that its shape may depend on, or 0.
    int cause = 0;
  };

  struct Item {
    int round = 0;
    bool is_step = false;
    const NodeDef* node = nullptr;
    std::string_view exported;
    size_t leader = 0;  // Leads to the first of its stage.
  };

  size_t NewItem(Item item) {
    item.leader = items_.size();
    return items_.emplace_back(item).leader;
  }

  size_t Leader(size_t item) {
    while (items_[item].leader != item)
      item = items_[item].leader = items_[items_[item].leader].leader;
    return item;
  }

  void Join(size_t a, std::optional<size_t> b) {
    if (!b) return;
    const size_t first = std::min(Leader(a), Leader(*b));
    items_[std::max(Leader(a), Leader(*b))].leader = first;
  }

  Facts AddStep(const NodeDef& node) {
    int round = 0;
    for (const std::string_view name : NamesRead(node))
      round = std::max(round, facts_[name].ready);
    for (const std::string& name : node.inputs)
      round = std::max(round, Provide(name));
    NewItem({round, /*is_step=*/true, &node});
    return {round, round};
  }

  Facts AddToStage(const NodeDef& node, Role role) {
    const Names names = NamesRead(node);
    Facts facts;
    for (const std::string_view name : names) {
      const Facts& read = facts_[name];
      const NodeDef* source = roles_.ProducerOf(name);
      const bool waits = roles_.NeedsAsSizes(node, name) && source != nullptr &&
                         roles_.Of(*source) != Role::kRepeated;
      facts.round = std::max(facts.round, waits ? read.ready : read.round);
      facts.ready = std::max(facts.ready, read.ready);
    }
    if (role == Role::kCompiled) {
      facts.item = NewItem({.round = facts.round, .node = &node});
      facts.ready = facts.round + 1;
    }
    for (const std::string_view name : names) {
      const Facts& read = facts_[name];
      if (read.round != facts.round || !read.item) continue;
      if (facts.item) Join(*facts.item, read.item);
      facts.item = read.item;
    }
    return facts;
  }

  const Roles& roles_;
  const absl::FunctionRef<bool(std::string_view)> is_at_hand_;
  std::map<std::string_view, Facts> facts_;
  std::vector<Item> items_;
  Names exported_;
  int causes_ = 0;
};

}  // namespace

std::vector<Part> Schedule(
    const GraphDef& graph, const Roles& roles,
    absl::FunctionRef<bool(std::string_view)> is_at_hand) {
  Scheduler scheduler(roles, is_at_hand);
  for (const NodeDef& node : graph.nodes) scheduler.Add(node);
  for (const std::string& name : graph.outputs) scheduler.Provide(name);
  return scheduler.Finish();
}

}  // namespace weldnn::onnx
