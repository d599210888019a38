#include "passes/fold_constants.h"

#include <algorithm>
#include <map>

#include "base/arithmetic.h"
#include "base/status.h"
#include "graph/prim/views.h"
#include "passes/constant_evaluator.h"
#include "passes/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// Filling up panels and Winograd's transform make weights larger, but a result
// far larger than its sources is better computed where it is used.
constexpr int64_t kMaxGrowth = 64;
// Bounds the evaluator's recursion.
constexpr int kMaxDepth = 64;

// The constant nodes that something else reads. A broadcast stays a view.
std::vector<Id> FindRoots(const prim::Graph& graph) {
  const std::vector<bool> constant = FindConstants(graph);
  std::vector<bool> needed(graph.size());
  for (Id output : graph.outputs) needed[output] = true;
  std::vector<Id> roots;
  for (Id id = graph.size() - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    const prim::Node& source = graph[SkipViews(graph, id)];
    if (constant[id] && !source.Is<prim::Splat>() &&
        graph[id].type.element_count() <= source.type.element_count()) {
      roots.push_back(id);
      continue;
    }
    for (Id operand : graph[id].operands) needed[operand] = true;
  }
  std::ranges::reverse(roots);
  return roots;
}

}  // namespace

std::vector<bool> FindConstants(const prim::Graph& graph) {
  std::vector<bool> constant(graph.size());
  std::vector<int64_t> source_size(graph.size(), 1);
  std::vector<int> depth(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const prim::Node& node = graph[id];
    const int64_t size = node.type.element_count();
    constant[id] = CanEvaluate(node);
    if (node.Is<prim::Constant>()) source_size[id] = size;
    for (Id operand : node.operands) {
      if (!constant[operand]) constant[id] = false;
      source_size[id] = std::max(source_size[id], source_size[operand]);
      depth[id] = std::max(depth[id], depth[operand] + 1);
    }
    const bool takes_memory = !node.Is<prim::View, prim::Splat>();
    if (depth[id] > kMaxDepth ||
        (takes_memory && size > kMaxGrowth * source_size[id]))
      constant[id] = false;
  }
  return constant;
}

absl::StatusOr<prim::Graph> FoldConstants(const prim::Graph& graph,
                                          JobRunner run_jobs) {
  const std::vector<Id> roots = FindRoots(graph);
  std::vector<int64_t> offsets = {0};
  for (Id root : roots)
    offsets.push_back(offsets.back() + RoundUp(graph[root].type.byte_size(),
                                               Buffer::kAlignment));
  WELDNN_ASSIGN_OR_RETURN(const Buffer all, Buffer::Allocate(offsets.back()));
  std::map<Id, Buffer> folded;
  for (size_t i = 0; i < roots.size(); ++i)
    folded[roots[i]] = all.Slice(offsets[i], graph[roots[i]].type.byte_size());

  // A network's largest weights come last, so starting there evens out the end.
  WELDNN_RETURN_IF_ERROR(run_jobs(roots.size(), [&](size_t i) {
    const Id root = roots[roots.size() - 1 - i];
    return EvaluateConstant(graph, root, folded.at(root));
  }));
  return Rewrite(graph,
                 [&](prim::Builder& b, const prim::Node& node,
                     Id id) -> std::optional<Id> {
                   if (!folded.contains(id)) return std::nullopt;
                   return b.Add(prim::Constant{folded.at(id)}, {}, node.type);
                 });
}

}  // namespace weldnn::passes
