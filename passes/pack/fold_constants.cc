#include "passes/pack/fold_constants.h"

#include <algorithm>
#include <map>

#include "base/arithmetic.h"
#include "base/status.h"
#include "graph/prim/views.h"
#include "passes/common/constant_evaluator.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"
#include "passes/pack/weight_store.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// A few constants can give any number of others. What is beyond these bounds
// together is computed by each run. Winograd makes a weight 4 times as large,
// and several layers may share it.
constexpr int64_t kFreeBytes = 256 << 20;
constexpr int64_t kMaxGrowth = 32;

int64_t Allowance(const prim::Graph& graph) {
  std::map<const std::byte*, int64_t> sources;
  for (const prim::Node& node : graph.nodes) {
    if (const auto* constant = node.As<prim::Constant>())
      sources[constant->data.data()] = constant->data.size();
  }
  int64_t bytes = kFreeBytes;
  for (const auto& [data, size] : sources) bytes += kMaxGrowth * size;
  return bytes;
}

bool IsBroadcast(const prim::Graph& graph, Id id) {
  const prim::Node& source = graph[SkipViews(graph, id)];
  return source.Is<prim::Splat>() || graph[id].type.element_count().number() >
                                         source.type.element_count().number();
}

// The constant nodes that something else reads. A broadcast stays a view.
std::vector<Id> FindRoots(const prim::Graph& graph) {
  const std::vector<Kind> kinds = Classify(graph);
  std::vector<bool> needed(graph.size());
  for (Id output : graph.outputs) needed[output] = true;
  std::vector<Id> roots;
  int64_t allowance = Allowance(graph);
  for (Id id = graph.size() - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    if (kinds[id] == Kind::kConstant && !IsBroadcast(graph, id) &&
        (allowance > 0 || graph[id].Is<prim::Constant>())) {
      allowance -= graph[id].type.byte_size().number();
      roots.push_back(id);
      continue;
    }
    for (Id operand : graph[id].operands) needed[operand] = true;
  }
  std::ranges::reverse(roots);
  return roots;
}

}  // namespace

absl::StatusOr<prim::Graph> FoldConstants(const prim::Graph& graph,
                                          JobRunner run_jobs,
                                          WeightStore* store,
                                          const Allocator& allocate) {
  std::map<Id, Buffer> folded;
  std::vector<Id> roots;
  for (Id root : FindRoots(graph)) {
    if (auto found =
            store != nullptr ? store->Find(graph, root) : std::nullopt) {
      folded[root] = *std::move(found);
    } else {
      roots.push_back(root);
    }
  }
  std::vector<int64_t> offsets = {0};
  for (Id root : roots)
    offsets.push_back(
        offsets.back() +
        RoundUp(graph[root].type.byte_size().number(), Buffer::kAlignment));
  WELDNN_ASSIGN_OR_RETURN(const Buffer all, allocate(offsets.back()));
  for (size_t i = 0; i < roots.size(); ++i)
    folded[roots[i]] =
        all.Slice(offsets[i], graph[roots[i]].type.byte_size().number());

  // A network's largest weights come last, so starting there evens out the end.
  WELDNN_RETURN_IF_ERROR(run_jobs(roots.size(), [&](size_t i) {
    const Id root = roots[roots.size() - 1 - i];
    return EvaluateConstant(graph, root, folded.at(root));
  }));
  if (store != nullptr) {
    for (Id root : roots) folded[root] = store->Add(graph, root, folded[root]);
  }
  return Rewrite(graph,
                 [&](prim::Builder& b, const prim::Node& node,
                     Id id) -> std::optional<Id> {
                   // It has served to stop the folding; see tie_weights.h.
                   if (node.Is(prim::Opcode::kCopy) &&
                       b[node.operands[0]].Is<prim::Constant>())
                     return node.operands[0];
                   if (!folded.contains(id)) return std::nullopt;
                   return b.Add(prim::Constant{folded.at(id)}, {}, node.type);
                 });
}

}  // namespace weldnn::passes
