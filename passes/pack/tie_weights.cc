#include "passes/pack/tie_weights.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "graph/prim/views.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"
#include "passes/rewrite/common_subexpressions.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// A smaller table is better read in rows than saved.
constexpr int64_t kManyBytes = 1 << 16;

bool CanUndo(const prim::Graph& graph, const prim::Node& node) {
  if (const auto* view = node.As<prim::View>())
    return IsWhole(*view, graph[node.operands[0]].shape(), node.shape());
  return node.Is<prim::Reshape, prim::Pad, prim::ToFields>();
}

// The numbers of `words` in their order, and maybe some filler.
Id NumbersOf(prim::Builder& b, Id words, const prim::Fields& fields,
             DataType type) {
  const int axis = fields.axis;
  const Id slots = b.FromFields(words, {axis, fields.bits}, type);
  Dims dealt = b.shape(words);
  dealt.insert(dealt.begin() + axis + 1,
               {fields.ways, fields.count(b.data_type(words)) / fields.ways});
  return b.Reshape(b.SwapAxes(b.Reshape(slots, dealt), axis + 1, axis + 2),
                   b.shape(slots));
}

// The operand of `node`, which is of `type`, from its result `x`.
Id Undo(prim::Builder& b, const prim::Node& node, const ValueType& type, Id x) {
  if (node.Is<prim::Reshape>()) return b.Reshape(x, type.shape);
  if (const auto* view = node.As<prim::View>()) {
    prim::View back = {{}, Dims(node.type.rank())};
    back.axes.resize(type.rank(), {prim::View::kBroadcast});
    for (int axis = 0; axis < node.type.rank(); ++axis) {
      if (node.shape()[axis] != 1)
        back.axes[view->axes[axis].source].source = axis;
    }
    return b.View(x, back, type.shape);
  }
  prim::View inside = prim::IdentityView(type.rank());
  if (const auto* pad = node.As<prim::Pad>()) {
    inside.origin = pad->before;
  } else {
    x = NumbersOf(b, x, *node.As<prim::ToFields>(), type.data_type);
  }
  return b.View(x, inside, type.shape);
}

// A reshape of a constant is another constant with this in common.
using Key = std::pair<prim::Constant, DataType>;
Key KeyOf(const prim::Node& constant) {
  return {*constant.As<prim::Constant>(), constant.type.data_type};
}

class Tier {
 public:
  explicit Tier(const prim::Graph& graph)
      : graph_(graph), kinds_(Classify(graph)), copier_(graph) {
    for (const prim::Node& node : graph.nodes) {
      const auto* matmul = node.As<prim::MatMul>();
      if (matmul != nullptr && matmul->panel > 0) AddPacking(node.operands[1]);
    }
  }

  bool HasAny() const {
    return std::ranges::any_of(
        graph_.nodes, [&](const prim::Node& node) { return Ties(node); });
  }

  // Whether it gathers at run time from a table that is made of packed weights.
  bool Ties(const prim::Node& node) const {
    if (!node.Is<prim::Gather>() ||
        kinds_[node.operands[0]] == Kind::kVariable ||
        kinds_[node.operands[1]] != Kind::kVariable)
      return false;
    Id id = node.operands[0];
    while (!Packed(id) && graph_[id]
                              .Is<prim::View, prim::Reshape, prim::Elementwise,
                                  prim::FromFields>())
      id = graph_[id].operands[0];
    return Packed(id).has_value();
  }

  // What stands for such a table.
  Id Table(prim::Builder& b, Id id) {
    if (const std::optional<Id> packed = Packed(id))
      return b.Reshape(Unpacked(b, *packed), graph_[id].shape());
    prim::Node node = graph_[id];
    node.operands[0] = Table(b, node.operands[0]);
    for (size_t i = 1; i < node.operands.size(); ++i)
      node.operands[i] = copier_.Copy(b, node.operands[i]);
    return b.Add(node);
  }

 private:
  void AddPacking(Id id) {
    if (kinds_[id] == Kind::kVariable) return;
    // Down to what is stored, beneath any widening.
    while (kinds_[id] == Kind::kWidened) id = graph_[id].operands[0];
    if (graph_[id].type.byte_size().number() < kManyBytes) return;
    for (; CanUndo(graph_, graph_[id]); id = graph_[id].operands[0])
      packers_.emplace(graph_[id].operands[0], id);
    if (graph_[id].Is<prim::Constant>() && packers_.contains(id))
      constants_.emplace(KeyOf(graph_[id]), id);
  }

  // The node on the way to packed weights that has the elements of `id`.
  std::optional<Id> Packed(Id id) const {
    if (packers_.contains(id)) return id;
    const auto found = graph_[id].Is<prim::Constant>()
                           ? constants_.find(KeyOf(graph_[id]))
                           : constants_.end();
    return found != constants_.end() ? std::optional(found->second)
                                     : std::nullopt;
  }

  Id Unpacked(prim::Builder& b, Id id) {
    const auto packer = packers_.find(id);
    if (packer == packers_.end())
      return b.Apply(prim::Opcode::kCopy, {copier_.Copy(b, id)});
    return Undo(b, graph_[packer->second], graph_[id].type,
                Unpacked(b, packer->second));
  }

  const prim::Graph& graph_;
  const std::vector<Kind> kinds_;
  std::map<Id, Id> packers_;     // The next step of a value's packing.
  std::map<Key, Id> constants_;  // Among those values.
  Copier copier_;
};

}  // namespace

prim::Graph TieWeights(prim::Graph graph) {
  Tier tier(graph);
  if (!tier.HasAny()) return graph;
  return MergeCommonSubexpressions(Rewrite(
      graph,
      [&](prim::Builder& b, const prim::Node& node,
          Id id) -> std::optional<Id> {
        if (!tier.Ties(graph[id])) return std::nullopt;
        return b.Add(node.primitive,
                     {tier.Table(b, graph[id].operands[0]), node.operands[1]},
                     node.type);
      }));
}

}  // namespace weldnn::passes
