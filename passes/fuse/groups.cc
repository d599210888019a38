#include "passes/fuse/groups.h"

#include <algorithm>
#include <optional>
#include <variant>

#include "graph/prim/aliasing.h"
#include "graph/prim/kernel.h"
#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Node;

// Members in one frame hold their elements in the same row-major order, so one
// element of the anchor decides one element of each. A reduction's group has
// two frames; other groups get a new one with each transpose.
using Frame = Id;
constexpr Frame kAnchorFrame = -1;
constexpr Frame kWholeRows = -2;

// The frame that a node would have as a member, or why it cannot be one.
using Verdict = std::variant<Frame, std::string_view>;

constexpr std::string_view kOtherPositions =
    "it reads the result at other positions than where it is computed";

class Grower {
 public:
  Grower(const prim::Graph& graph, int lanes, bool across_operators)
      : graph_(graph),
        lanes_(lanes),
        across_operators_(across_operators),
        frames_(graph.size(), kAnchorFrame),
        in_attention_(graph.size()) {
    groups_.group.assign(graph.size(), kNoGroup);
    groups_.latest.assign(graph.size(), kNoGroup);
    groups_.refusal.resize(graph.size());
  }

  Groups Grow() && {
    for (Id id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      int group = kNoGroup;
      for (Id operand : node.operands)
        group = std::max(group, groups_.latest[operand]);
      groups_.latest[id] = group;
      in_attention_[id] = node.Is<prim::Scores>() ||
                          (!node.Is<prim::Attention>() &&
                           std::ranges::any_of(node.operands, [&](Id x) {
                             return in_attention_[x];
                           }));
      if (in_attention_[id]) continue;
      // Reductions over the same rows share a sweep even if neither needs the
      // other.
      if (node.Is<prim::Reduce>()) group = static_cast<int>(sizes_.size()) - 1;

      const Verdict verdict = group == kNoGroup ? "" : Judge(group, id);
      if (const Frame* frame = std::get_if<Frame>(&verdict)) {
        frames_[id] = *frame;
      } else if (HasLoops(node)) {
        group = static_cast<int>(sizes_.size());
        groups_.anchors.push_back(id);
        sizes_.push_back(0);
      } else {
        groups_.refusal[id] = std::get<std::string_view>(verdict);
        continue;
      }
      Claim(id, group);
    }
    return std::move(groups_);
  }

 private:
  Verdict Judge(int group, Id id) const {
    const Node& node = graph_[id];
    const Node& anchor = graph_[groups_.anchors[group]];
    if (CountParts(anchor) > 0)
      return "the result is whole only once all of it is stored";
    if (sizes_[group] >= kMaxKernelNodes / 2) return kKernelIsFull;
    if (!across_operators_ && !IsMovement(node) && node.origin != anchor.origin)
      return "fusion is off";

    std::optional<Frame> frame;
    for (Id operand : node.operands) {
      if (groups_.latest[operand] != group) continue;
      if (groups_.group[operand] != group)
        return "it also reads the result through work that is not fused";
      if (frame && frame != frames_[operand]) return kOtherPositions;
      frame = frames_[operand];
    }
    // A reduction's kernel tells its two frames apart by their formulas.
    if (anchor.Is<prim::Reduce>() && node.Is<prim::Reshape>() &&
        node.type.element_count() !=
            graph_[node.operands[0]].type.element_count())
      return "its shape has other formulas than the result's";
    if (ReadsInOrder(node)) return frame.value();
    if (anchor.Is<prim::Reduce>()) return JudgeInReduction(anchor, id, frame);

    const auto* view = node.As<prim::View>();
    if (view == nullptr || !AxisOrder(*view, node.shape()))
      return kOtherPositions;
    const Dims& from = graph_[node.operands[0]].shape();
    const int innermost = prim::InnermostAxis(node.shape());
    if (!IsWhole(*view, from, node.shape()) || innermost < 0)
      return kOtherPositions;
    if (ReadsPlanes(graph_, anchor, lanes_) && frame == kAnchorFrame
            ? StoresPlanes(graph_, anchor, node)
            : view->axes[innermost].source == prim::InnermostAxis(from))
      return id;
    return "it has another innermost axis, and would be stored lane by lane";
  }

  Verdict JudgeInReduction(const Node& anchor, Id id,
                           std::optional<Frame> frame) const {
    if (const Node& node = graph_[id]; node.Is<prim::Reduce>()) {
      if (graph_[node.operands[0]].shape() ==
              graph_[anchor.operands[0]].shape() &&
          node.shape() == anchor.shape())
        return kAnchorFrame;
    } else if (frame == kAnchorFrame && SpreadsRows(graph_, id, anchor)) {
      return kWholeRows;
    }
    return kOtherPositions;
  }

  // An Attention brings along all that lies between it and its Scores.
  void Claim(Id id, int group) {
    groups_.group[id] = groups_.latest[id] = group;
    ++sizes_[group];
    for (Id operand : graph_[id].operands) {
      if (in_attention_[operand] && groups_.group[operand] != group)
        Claim(operand, group);
    }
  }

  const prim::Graph& graph_;
  const int lanes_;
  const bool across_operators_;
  std::vector<Frame> frames_;
  std::vector<bool> in_attention_;
  std::vector<int> sizes_;  // By group.
  Groups groups_;
};

}  // namespace

Groups GrowGroups(const prim::Graph& graph, int lanes, bool across_operators) {
  return Grower(graph, lanes, across_operators).Grow();
}

}  // namespace weldnn::passes
