// The first half of fusion: each anchor (a conv, matmul, attention, pool,
// reduction or scan) takes in the work after it that can be done while its
// result is in registers.
//
// A node may join only the last group that it depends on, and only if it
// depends on that group through members alone. So groups can run in the order
// in which they began, and there is never a cycle to look for.

#ifndef WELDNN_PASSES_FUSE_GROUPS_H_
#define WELDNN_PASSES_FUSE_GROUPS_H_

#include <string_view>
#include <vector>

#include "graph/prim/graph.h"

namespace weldnn::passes {

inline constexpr int kNoGroup = -1;

// Keeps compile time, and the depth of the emitter's recursion, within bounds.
inline constexpr int kMaxKernelNodes = 192;
inline constexpr std::string_view kKernelIsFull = "the kernel is full";

struct Groups {
  std::vector<prim::Id> anchors;  // By group. A Loop counts as one.
  // By node.
  std::vector<int> group;
  std::vector<int> latest;  // The last group that it is in or depends on.
  std::vector<std::string_view> refusal;  // Why it is not in that one.
};

// Unless `across_operators`, a group holds parts of one WebNN operator only.
Groups GrowGroups(const prim::Graph& graph, int lanes, bool across_operators);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_FUSE_GROUPS_H_
