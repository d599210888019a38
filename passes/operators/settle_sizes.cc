#include "passes/operators/settle_sizes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "graph/sizes.h"
#include "ops/op_table.h"
#include "ops/validate.h"
#include "passes/operators/merge_sizes.h"

namespace weldnn::passes {
namespace {

// Extents that must be numbers.
struct Need {
  Dims extents;
  std::string_view what;
};
using Needs = std::vector<Need>;

constexpr std::string_view kChannels = "channel count";

Needs NeedsOfPool(const Dims& input, const Dims& result,
                  const Attributes& options) {
  const std::string& layout = options.String("layout");
  const Dims window = options.Sizes("windowDimensions");
  const Dims padding = options.Sizes("padding");
  Dims sliding;
  for (const size_t side : {0, 1}) {
    const size_t axis = layout.find("hw"[side]);
    const bool is_whole = window[side] == input[axis] && result[axis] == 1 &&
                          padding[2 * side] == 0 &&
                          padding[2 * side + 1] == 0 &&
                          options.Ints("dilations")[side] == 1;
    if (!is_whole) sliding.push_back(window[side]);
  }
  if (sliding.empty()) return {};
  return {{{input[layout.find('c')]}, kChannels}, {sliding, "window"}};
}

// All extents but the steps, the batch and the input's size.
Needs NeedsOfRecurrence(const Graph& graph, const Node& node) {
  Needs needs;
  for (size_t i = 1; i < node.operands.size(); ++i) {
    if (node.operands[i] == kNoValue) continue;
    Dims shape = graph.values[node.operands[i]].type.shape;
    const std::string_view name = InfoOf(node.op).operand(i).name;
    if (name == "weight") shape.pop_back();
    if (name.ends_with("State")) shape.erase(shape.end() - 2);
    needs.push_back({std::move(shape), "hidden size"});
  }
  return needs;
}

Needs NeedsOf(const Graph& graph, const Node& node) {
  using enum Op;
  const Attributes& options = node.attributes;
  const auto operand = [&](size_t index) -> const Dims& {
    return graph.values[node.operands[index]].type.shape;
  };
  switch (node.op) {
    case kConv2d:
    case kConvTranspose2d:
      return {
          {{operand(0)[options.String("inputLayout").find('c')]}, kChannels},
          {operand(1), "filter shape"}};
    case kAveragePool2d:
    case kL2Pool2d:
    case kMaxPool2d:
      return NeedsOfPool(operand(0), graph.values[node.results[0]].type.shape,
                         options);
    case kBatchNormalizationBackward:
    case kBatchNormalizationTraining:
    case kGroupNormalization:
    case kGroupNormalizationBackward:
    case kGroupNormalizationTraining:
      return {{{operand(0)[options.Int("axis")]}, kChannels}};
    case kGru:
    case kGruCell:
    case kLstm:
    case kLstmCell:
      return NeedsOfRecurrence(graph, node);
    default:
      return {};
  }
}

// What an idiom has replaced must not fix a size.
void DropDeadNodes(Graph& graph) {
  std::vector<bool> is_read(graph.values.size());
  const auto is_dead = [&](const Node& node) {
    return std::ranges::none_of(
        node.results, [&](ValueId id) -> bool { return is_read[id]; });
  };
  for (const NamedValue& output : graph.outputs) is_read[output.value] = true;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (is_dead(*node)) continue;
    for (const ValueId id : node->operands) {
      if (id != kNoValue) is_read[id] = true;
    }
  }
  std::erase_if(graph.nodes, is_dead);
}

// The guard that fixes a symbol, which has been `narrowed` since it was
// `stated`.
absl::StatusOr<Constraint> Fix(const Symbol& stated, const DimOptions& narrowed,
                               const std::string& reason) {
  const auto& [name, options] = stated;
  if (options.hint == 0)
    return Invalid(reason, ", so the open size \"", name,
                   "\" must be given a value");
  if (options.hint < narrowed.min || options.hint > narrowed.max) {
    return Invalid(reason, ", and the size \"", name, "\" is ", options.hint,
                   ", but must be from ", narrowed.min, " to ", narrowed.max);
  }
  return Constraint{Dim::Named(name, options), Constraint::Relation::kEqual,
                    options.hint, Constraint::Kind::kGuard, reason};
}

// Equations are left out: they rarely hold by chance, and no extent needs one
// to be positive.
int64_t CountUnmet(const std::vector<Constraint>& constraints,
                   const Sizes& sizes) {
  return std::ranges::count_if(constraints, [&](const Constraint& x) {
    return x.relation == Constraint::Relation::kAtLeast && !x.HoldsAt(sizes);
  });
}

// `hints`, with one symbol as few factors of 2 away as meets more constraints.
// A symbol that has a stated hint moves only if no other will do.
std::optional<Sizes> Improve(const Sizes& hints, const Symbols& symbols,
                             const std::vector<Constraint>& constraints) {
  const int64_t unmet = CountUnmet(constraints, hints);
  if (unmet == 0) return std::nullopt;
  for (const bool is_stated : {false, true}) {
    for (int64_t factor = 2; factor <= kMaxDimension; factor *= 2) {
      for (const auto& [name, options] : symbols) {
        if ((options.hint != 0) != is_stated) continue;
        Sizes moved = hints;
        for (const int64_t hint :
             {hints.at(name) * factor, hints.at(name) / factor}) {
          moved[name] = std::clamp(hint, options.min, options.max);
          if (CountUnmet(constraints, moved) < unmet) return moved;
        }
      }
    }
  }
  return std::nullopt;
}

// Cost models compute with the hints, so these must describe tensors.
absl::StatusOr<Graph> MendHints(Graph graph) {
  const Symbols symbols = SymbolsOf(graph);
  Sizes hints;
  for (const auto& [name, options] : symbols)
    hints[name] = Hint(Dim::Named(name, options));
  if (CountUnmet(graph.constraints, hints) == 0) return graph;
  while (std::optional<Sizes> better =
             Improve(hints, symbols, graph.constraints))
    hints = *std::move(better);
  for (const Constraint& constraint : graph.constraints) {
    if (CountUnmet({constraint}, hints) == 0) continue;
    return Invalid(constraint.reason, " (", constraint.ToString(),
                   "), so the open sizes must be given hints that meet this");
  }
  Substitution retuned;
  for (const auto& [name, options] : symbols)
    retuned[name] = Dim::Named(name, {options.min, options.max, hints[name]});
  return Substitute(graph, retuned);
}

}  // namespace

absl::StatusOr<Graph> SettleSizes(Graph graph, const Symbols& stated,
                                  std::vector<Constraint>& guards) {
  if (stated.empty()) return graph;
  DropDeadNodes(graph);
  Substitution fixed;
  for (const Node& node : graph.nodes) {
    for (const auto& [extents, what] : NeedsOf(graph, node)) {
      Symbols symbols;
      CollectSymbols(Substitute(extents, fixed), symbols);
      for (const auto& [name, options] : symbols) {
        WELDNN_ASSIGN_OR_RETURN(Constraint guard,
                                Fix({name, stated.at(name)}, options,
                                    absl::StrCat(Describe(node.op, node.label),
                                                 " needs a fixed ", what)));
        fixed[name] = guard.right;
        guards.push_back(std::move(guard));
      }
    }
  }
  if (!fixed.empty()) {
    WELDNN_ASSIGN_OR_RETURN(graph, MergeSizes(Substitute(graph, fixed)));
  }
  return MendHints(std::move(graph));
}

}  // namespace weldnn::passes
