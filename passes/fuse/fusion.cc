#include "passes/fuse/fusion.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "base/dim.h"
#include "graph/prim/aliasing.h"
#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/common/constants.h"
#include "passes/common/hints.h"
#include "passes/fuse/dequantization.h"
#include "passes/fuse/groups.h"
#include "passes/fuse/refusals.h"
#include "passes/fuse/small_values.h"
#include "passes/fuse/stored_operands.h"
#include "passes/schedule/schedule.h"
#include "passes/schedule/tiling.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Node;

// A pad's operand is emitted twice, and a gather's indices are probed afresh,
// so a kernel's cost doubles with each that lies within another.
constexpr int kMaxNesting = 4;

constexpr std::string_view kManyReaders = "several kernels read the result";
constexpr std::string_view kReadRepeatedly =
    "it reads each element more than once, and would compute it as often";

// A kernel's reading of a value.
struct Use {
  int kernel;
  int path = 0;           // Equal for two uses that read the same positions.
  bool repeated = false;  // Whether it reads an element more than once.
  int nesting = 0;        // The pads and gathers' indices on the way.
  friend auto operator<=>(const Use&, const Use&) = default;
};

struct Draft {
  Id root;  // Its anchor, or a map's output.
  // It runs before the group of this number, or is that group.
  int slot;
  int size = 0;
  bool transposes = false;  // Its anchor's result.
  std::vector<Id> outputs;
};

bool IsInMemory(const Node& node) {
  return TraitsOf(node).work == prim::Work::kNone;
}

class Fuser {
 public:
  Fuser(const prim::Graph& graph, const FusionOptions& options)
      : graph_(graph),
        options_(options),
        groups_(
            GrowGroups(graph, options.target.lanes, options.across_operators)),
        kinds_(Classify(graph)),
        is_size_arithmetic_(FindSizeArithmetic(graph)),
        dequantizes_(FindDequantization(graph)),
        uses_(graph.size()),
        required_(graph.size()),
        is_part_(graph.size()),
        hoisted_(graph.size()),
        home_(graph.size(), -1),
        slots_(graph.size(), INT32_MAX),
        why_stored_(graph.size()),
        refusals_(graph, groups_, home_, why_stored_,
                  options.across_operators) {
    for (Id anchor : groups_.anchors)
      drafts_.push_back({anchor, static_cast<int>(drafts_.size())});
    for (Id output : graph.outputs) required_[output] = true;
  }

  std::vector<prim::Region> Run() && {
    for (Id id = graph_.size() - 1; id >= 0; --id) Decide(id);
    std::vector<int> order(drafts_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int kernel) { return Turn(kernel); });
    std::vector<prim::Region> regions;
    regions.reserve(order.size());
    for (int kernel : order) regions.push_back(Extract(kernel));
    return regions;
  }

 private:
  bool IsGroup(int kernel) const {
    return kernel < std::ssize(groups_.anchors);
  }

  // Kernels run in the order of this.
  std::tuple<int, bool, Id> Turn(int kernel) const {
    return {drafts_[kernel].slot, IsGroup(kernel), drafts_[kernel].root};
  }

  // Settles where a node is computed, now that all its uses are known.
  void Decide(Id id) {
    const Node& node = graph_[id];
    std::set<Use> uses = std::move(uses_[id]);
    for (const Use& use : uses)
      slots_[id] = std::min(slots_[id], drafts_[use.kernel].slot);
    if (slots_[id] == INT32_MAX) slots_[id] = groups_.latest[id] + 1;
    const int group = groups_.group[id];
    const auto is_outside = [&](const Use& use) { return use.kernel != group; };
    const auto is_full = [&](const Use& use) {
      return drafts_[use.kernel].size >= kMaxKernelNodes;
    };

    if (IsInMemory(node)) {
      for (const prim::Part& part : PartsOf(graph_, node))
        RequirePart(part.value, slots_[id]);
      return;
    }
    const bool is_light = IsMovement(node) || kinds_[id] == Kind::kWidened ||
                          ((dequantizes_[id] || IsOnlyReduced(node, uses)) &&
                           options_.across_operators);
    if (is_light && !required_[id] &&
        (group != kNoGroup || node.operands.empty() ||
         std::ranges::none_of(uses, is_full))) {
      // Each reader computes it by itself.
    } else if (group != kNoGroup) {
      if (required_[id] || std::ranges::any_of(uses, is_outside))
        Store(id, group);
      uses = {{group}};
    } else if (is_size_arithmetic_[id] && !required_[id] && IsSmall(node) &&
               std::ranges::none_of(uses, is_full)) {
      uses = ComputeInEach(id, uses);
    } else if (const std::optional<int> map = MapOnTheWay(id, uses)) {
      Store(id, *map);
      why_stored_[id] = kManyReaders;
      uses = {{*map}};
    } else if (required_[id]) {
      uses = {{StoreAlone(id, "the result is needed in memory, as it is")}};
    } else if (!HasOneKernel(node, uses)) {
      uses = {{StoreAlone(id, kManyReaders)}};
    } else if (std::ranges::any_of(uses, is_full)) {
      uses = {{StoreAlone(id, kKernelIsFull)}};
    } else if (uses.size() > 1 || uses.begin()->repeated) {
      hoisted_[id] = IsSmall(node);
      uses = {hoisted_[id] ? Use{uses.begin()->kernel, NewPath(-1, id)}
                           : Use{StoreAlone(id, kReadRepeatedly)}};
    }
    for (const Use& use : uses) PassOn(id, use);
  }

  // Magnitudes or squares for one reduction. The numbers themselves are mostly
  // stored too.
  bool IsOnlyReduced(const Node& node, const std::set<Use>& uses) const {
    const bool is_square =
        node.Is(prim::Opcode::kMul) && node.operands[0] == node.operands[1];
    return (is_square || node.Is(prim::Opcode::kAbs)) && uses.size() == 1 &&
           !uses.begin()->repeated &&
           graph_[drafts_[uses.begin()->kernel].root].Is<prim::Reduce>();
  }

  // Leaves a small value to each kernel that reads it.
  std::set<Use> ComputeInEach(Id id, const std::set<Use>& uses) {
    std::set<Use> once;
    for (const Use& use : uses) {
      if (!once.insert({use.kernel, NewPath(-1, id)}).second || use.repeated)
        hoisted_[id] = true;
    }
    return hoisted_[id] ? once : uses;
  }

  // A value that must be stored can be a second output of the first kernel to
  // read it, if that is a map that reads it element by element.
  std::optional<int> MapOnTheWay(Id id, const std::set<Use>& uses) const {
    if (!options_.across_operators || uses.empty() || is_part_[id] ||
        IsMovement(graph_[id]))
      return std::nullopt;
    if (!required_[id] && HasOneKernel(graph_[id], uses)) return std::nullopt;
    const int first = std::ranges::min(uses, {}, [&](const Use& use) {
                        return Turn(use.kernel);
                      }).kernel;
    const bool in_step = std::ranges::all_of(uses, [&](const Use& use) {
      return use.kernel != first || use.path == 0;
    });
    if (IsGroup(first) || !in_step || drafts_[first].size >= kMaxKernelNodes)
      return std::nullopt;
    return first;
  }

  bool HasOneKernel(const Node& node, const std::set<Use>& uses) const {
    const int kernel = uses.begin()->kernel;
    return kernel == uses.rbegin()->kernel &&
           (options_.across_operators ||
            node.origin == graph_[drafts_[kernel].root].origin);
  }

  void Store(Id id, int kernel) {
    home_[id] = kernel;
    drafts_[kernel].outputs.insert(drafts_[kernel].outputs.begin(), id);
  }

  int StoreAlone(Id id, std::string_view reason) {
    why_stored_[id] = reason;
    drafts_.push_back({id, slots_[id]});
    Store(id, static_cast<int>(drafts_.size()) - 1);
    return home_[id];
  }

  void RequirePart(Id id, int slot) {
    required_[id] = is_part_[id] = true;
    slots_[id] = std::min(slots_[id], slot);
  }

  int NewPath(int path, Id through) {
    return paths_
        .try_emplace({path, through}, static_cast<int>(paths_.size()) + 1)
        .first->second;
  }

  // Tells a node's operands how a kernel that computes it reads them.
  void PassOn(Id id, const Use& use) {
    const Node& node = graph_[id];
    Draft& draft = drafts_[use.kernel];
    ++draft.size;
    if (groups_.group[id] == use.kernel && !HasContiguousRows(graph_, id))
      draft.transposes = true;
    // A window that goes from planes to planes needs no other layout.
    const bool keeps_planes =
        draft.transposes && ReadsPlanes(graph_, node, options_.target.lanes);
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const Id operand = node.operands[i];
      const Use next = UseOfOperand(id, i, use);
      if (next.nesting > use.nesting && next.nesting >= kMaxNesting)
        required_[operand] = true;
      uses_[operand].insert(next);
      if (!keeps_planes &&
          NeedsInMemory(graph_, kinds_, node, i, options_.target.lanes))
        required_[operand] = true;
    }
  }

  // What `use` of node `id` makes of its operand number `i`.
  Use UseOfOperand(Id id, size_t i, Use use) {
    const Node& node = graph_[id];
    const auto elsewhere = [&](bool repeatedly) {
      use.path = NewPath(use.path, id);
      use.repeated = use.repeated || repeatedly;
      return use;
    };
    const auto grows = [&] {
      return AmpleCount(node.type.element_count()) >
             AmpleCount(graph_[node.operands[i]].type.element_count());
    };
    switch (TraitsOf(node).reads) {
      case prim::Reads::kNothing:
      case prim::Reads::kInOrder:
      case prim::Reads::kSweep:
        break;
      case prim::Reads::kMapped:
        return elsewhere(grows());
      case prim::Reads::kGuarded:
        ++use.nesting;
        return elsewhere(false);
      case prim::Reads::kIndexed:
        if (i == 0) return elsewhere(grows());
        ++use.nesting;
        break;
      case prim::Reads::kStaged:
        return elsewhere(false);
      case prim::Reads::kWindows:
        return elsewhere(i > 0 || IsChannelwise(graph_, node) ||
                         !CanStage(graph_, node, options_.target));
    }
    return use;
  }

  prim::Region Extract(int kernel) const {
    const Draft& draft = drafts_[kernel];
    prim::Region region{.outputs = draft.outputs};
    if (const auto* loop = graph_[draft.root].As<prim::Loop>()) {
      region.inputs = graph_[draft.root].operands;
      region.loop_body =
          std::make_shared<prim::FusedGraph>(Fuse(*loop->body, options_));
      region.refusals = refusals_.Find(draft.outputs, [](Id) { return false; });
      return region;
    }
    // Numbering by a walk from the outputs makes equal kernels equal graphs.
    prim::Graph& body = region.kernel.body;
    std::map<Id, Id> local;
    const auto visit = [&](const auto& self, Id id) -> Id {
      if (const auto found = local.find(id); found != local.end())
        return found->second;
      Node node = graph_[id];
      if (IsInMemory(node) || (home_[id] >= 0 && home_[id] != kernel)) {
        node = {
            prim::Input{static_cast<int>(region.inputs.size())}, {}, node.type};
        region.inputs.push_back(id);
      }
      for (Id& operand : node.operands) operand = self(self, operand);
      if (hoisted_[id]) region.kernel.hoisted.push_back(body.size());
      body.nodes.push_back(std::move(node));
      return local[id] = body.size() - 1;
    };
    for (Id output : draft.outputs)
      body.outputs.push_back(visit(visit, output));
    region.kernel.schedule =
        ChooseSchedule(region.kernel, options_.target, options_.threads);
    region.refusals = refusals_.Find(draft.outputs, [&](Id id) {
      return local.contains(id) && !body[local[id]].Is<prim::Input>();
    });
    return region;
  }

  const prim::Graph& graph_;
  const FusionOptions& options_;
  const Groups groups_;
  std::vector<Draft> drafts_;  // The groups come first.
  std::map<std::pair<int, Id>, int> paths_;
  // By node.
  const std::vector<Kind> kinds_;
  const std::vector<bool> is_size_arithmetic_;
  const std::vector<bool> dequantizes_;
  std::vector<std::set<Use>> uses_;
  std::vector<bool> required_;  // In memory, whoever reads it.
  std::vector<bool> is_part_;   // Of a concat.
  std::vector<bool> hoisted_;
  std::vector<int> home_;                     // The kernel that stores it.
  std::vector<int> slots_;                    // The first that needs it.
  std::vector<std::string_view> why_stored_;  // If by a map.
  const RefusalFinder refusals_;
};

}  // namespace

prim::FusedGraph Fuse(prim::Graph graph, const FusionOptions& options) {
  std::vector<prim::Region> regions = Fuser(graph, options).Run();
  return {std::move(graph), std::move(regions)};
}

}  // namespace weldnn::passes
