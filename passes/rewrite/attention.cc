#include "passes/rewrite/attention.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/dim.h"
#include "graph/prim/contraction.h"
#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Node;
using prim::Opcode;

// On either side of the softmax. It keeps the kernel within kMaxKernelNodes.
constexpr int kMaxChainNodes = 32;
// Each thread holds one head's keys and values. So many are always worth it.
constexpr int64_t kFewStagedElements = 1 << 20;

class Finder {
 public:
  explicit Finder(const prim::Graph& graph)
      : graph_(graph),
        kinds_(Classify(graph)),
        uses_(CountUses(graph)),
        readers_(FindReaders(graph)) {
    for (Id id = 0; id < graph.size(); ++id) {
      if (const std::optional<Id> input = SoftmaxInput(id))
        softmaxes_[*input] = id;
    }
  }

  // The nodes to replace. Their operands are the old graph's.
  std::map<Id, Node> Find() && {
    for (Id id = 0; id < graph_.size(); ++id) {
      if (graph_[id].Is<prim::MatMul>() && !found_.contains(id)) TryFrom(id);
    }
    return std::move(found_);
  }

 private:
  // Whether `spread` hands each row of `x` its own reduction, or the
  // `reciprocal` of that, and nothing else reads any of those.
  bool SpreadsReduction(Id spread, Opcode combine, Id x,
                        bool reciprocal) const {
    if (!graph_[spread].Is<prim::View>() || uses_[spread] > 1) return false;
    Id id = graph_[spread].operands[0];
    if (reciprocal) {
      if (!graph_[id].Is(Opcode::kDiv) || uses_[id] > 1 ||
          SplatValue(graph_[graph_[id].operands[0]]) != 1)
        return false;
      id = graph_[id].operands[1];
    }
    const auto* reduce = graph_[id].As<prim::Reduce>();
    return reduce != nullptr && reduce->combine == combine && uses_[id] == 1 &&
           graph_[id].operands[0] == x &&
           reduce->axes == std::vector{graph_[x].type.rank() - 1} &&
           SpreadsRows(graph_, spread, graph_[id]);
  }

  // x, if `id` is exp(x − max x) · (1 / Σ exp(x − max x)) and x's only reader.
  std::optional<Id> SoftmaxInput(Id id) const {
    if (!graph_[id].Is(Opcode::kMul)) return std::nullopt;
    const Id exp = graph_[id].operands[0];
    if (!graph_[exp].Is(Opcode::kExp) || uses_[exp] > 2 ||
        !SpreadsReduction(graph_[id].operands[1], Opcode::kAdd, exp,
                          /*reciprocal=*/true))
      return std::nullopt;
    const Id shifted = graph_[exp].operands[0];
    if (!graph_[shifted].Is(Opcode::kSub) || uses_[shifted] > 1)
      return std::nullopt;
    const Id x = graph_[shifted].operands[0];
    if (uses_[x] > 2 ||
        !SpreadsReduction(graph_[shifted].operands[1], Opcode::kMax, x,
                          /*reciprocal=*/false))
      return std::nullopt;
    return x;
  }

  // Whether the kernel can follow a row from one to the other: open sizes leave
  // it only their formulas to go by.
  bool KeepsOpenRows(Id from, Id to) const {
    const ValueType& a = graph_[from].type;
    const ValueType& b = graph_[to].type;
    return (a.is_fixed() && b.is_fixed()) ||
           (a.element_count() == b.element_count() && b.rank() > 0 &&
            a.shape.back() == b.shape.back());
  }

  // The first node for which `is_end` holds and through which all uses of
  // `first` pass, by way of elementwise nodes and reshapes alone.
  std::optional<Id> Follow(Id first, absl::FunctionRef<bool(Id)> is_end) const {
    std::set<Id> pending = {first};
    for (int count = 0; count < kMaxChainNodes; ++count) {
      const Id id = pending.extract(pending.begin()).value();
      if (pending.empty() && is_end(id)) return id;
      if (uses_[id] > std::ssize(readers_[id]) || readers_[id].empty())
        return std::nullopt;
      for (Id reader : readers_[id]) {
        if (!ReadsInOrder(graph_[reader]) || !KeepsOpenRows(id, reader))
          return std::nullopt;
        pending.insert(reader);
      }
    }
    return std::nullopt;
  }

  bool IsLeftFactorOnly(Id id) const {
    if (uses_[id] != 1 || readers_[id].empty()) return false;
    const Node& reader = graph_[readers_[id][0]];
    return reader.Is<prim::MatMul>() && reader.operands[0] == id;
  }

  bool IsWorthFusing(const Node& first, const Node& second) const {
    if (!IsFloat(first.type.data_type) || !IsFloat(second.type.data_type))
      return false;
    // Constants are better packed once, ahead of time.
    if (kinds_[first.operands[1]] != Kind::kVariable ||
        kinds_[second.operands[1]] != Kind::kVariable)
      return false;
    const Dim& depth = graph_[first.operands[0]].shape().back();
    const Dim& width = second.shape().back();
    // The kernel needs the sizes of a head as numbers.
    if (!depth.is_number() || !width.is_number()) return false;
    return Hint(first.shape().back() * (depth + width)) <=
           std::max(kFewStagedElements, Hint(first.type.element_count()) / 4);
  }

  // A softmax is NaN throughout a row or nowhere in it, so this can wait until
  // after the product.
  bool ZeroesNaN(Id id, Id softmax) const {
    if (!graph_[id].Is(Opcode::kSelect)) return false;
    const std::vector<Id>& operands = graph_[id].operands;
    const Node& test = graph_[operands[0]];
    return operands[2] == softmax && SplatValue(graph_[operands[1]]) == 0 &&
           test.Is(Opcode::kNotEqual) &&
           test.operands == std::vector{softmax, softmax};
  }

  void TryFrom(Id scores) {
    const std::optional<Id> input =
        Follow(scores, [&](Id id) { return softmaxes_.contains(id); });
    if (!input) return;
    const Id softmax = softmaxes_.at(*input);
    const std::optional<Id> weights =
        Follow(softmax, [&](Id id) { return IsLeftFactorOnly(id); });
    if (!weights) return;
    const Id attention = readers_[*weights][0];
    const Node& first = graph_[scores];
    const Node& second = graph_[attention];
    const prim::Contraction before = ContractionOf(graph_, first);
    const prim::Contraction after = ContractionOf(graph_, second);
    if (found_.contains(attention) || before.lines != after.lines ||
        before.columns != after.depth ||
        before.columns != graph_[softmax].shape().back() ||
        !IsWorthFusing(first, second))
      return;
    found_[scores] = {prim::Scores{}, first.operands};
    found_[softmax] = {prim::Softmax{}, {*input}};
    const Id last = SkipViews(graph_, *weights);
    const bool zeroes = ZeroesNaN(last, softmax);
    if (zeroes) found_[last] = {prim::Reshape{}, {graph_[last].operands[2]}};
    found_[attention] = {prim::Attention{.zeroes_nan_rows = zeroes},
                         second.operands};
  }

  const prim::Graph& graph_;
  const std::vector<Kind> kinds_;
  const std::vector<int> uses_;
  const std::vector<std::vector<Id>> readers_;
  std::map<Id, Id> softmaxes_;  // By their inputs.
  std::map<Id, Node> found_;
};

}  // namespace

prim::Graph FindAttention(const prim::Graph& graph) {
  prim::Graph result = graph;
  for (const auto& [id, node] : Finder(graph).Find()) {
    result.nodes[id].primitive = node.primitive;
    result.nodes[id].operands = node.operands;
  }
  return RemoveDeadCode(result);
}

}  // namespace weldnn::passes
