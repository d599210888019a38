#include "passes/fuse/refusals.h"

#include <set>
#include <utility>

#include "graph/prim/traits.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {

using prim::Id;

RefusalFinder::RefusalFinder(const prim::Graph& graph, const Groups& groups,
                             const std::vector<int>& home,
                             const std::vector<std::string_view>& why_stored,
                             bool across_operators)
    : graph_(graph),
      groups_(groups),
      home_(home),
      why_stored_(why_stored),
      across_operators_(across_operators),
      readers_(FindReaders(graph)) {}

std::vector<prim::Refusal> RefusalFinder::Find(
    const std::vector<Id>& outputs,
    absl::FunctionRef<bool(Id)> computes) const {
  std::set<prim::Refusal> refusals;
  for (Id output : outputs) {
    std::vector<std::pair<Id, Id>> pending;  // A reader, and its `first`.
    for (Id reader : readers_[output]) pending.emplace_back(reader, reader);
    while (!pending.empty()) {
      const auto [reader, first] = pending.back();
      pending.pop_back();
      const prim::Node& node = graph_[reader];
      if (computes(reader)) continue;
      const bool pads_window =
          node.Is<prim::Pad>() && readers_[reader].size() == 1 &&
          graph_[readers_[reader][0]].origin == node.origin;
      if ((IsMovement(node) || pads_window) && home_[reader] < 0) {
        const bool is_member = groups_.group[first] != kNoGroup;
        for (Id next : readers_[reader])
          pending.emplace_back(next, is_member ? next : first);
      } else if (node.origin != prim::kNoOrigin) {
        refusals.insert({node.origin, Reason(output, first, reader)});
      }
    }
  }
  return {refusals.begin(), refusals.end()};
}

std::string_view RefusalFinder::Reason(Id output, Id first, Id reader) const {
  const prim::Node& node = graph_[reader];
  if (node.Is<prim::Concat>())
    return "it needs no kernel, as its parts are stored in their places";
  if (!across_operators_ && node.origin != graph_[output].origin)
    return "fusion is off";
  if (!why_stored_[output].empty()) return why_stored_[output];
  if (HasLoops(node) || node.Is<prim::Scores>())
    return "it has loops of its own";
  if (groups_.latest[reader] != groups_.group[output])
    return "it also needs the result of a later kernel";
  return groups_.refusal[first].empty() ? "it is a part of an attention"
                                        : groups_.refusal[first];
}

}  // namespace weldnn::passes
