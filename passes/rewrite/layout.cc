#include "passes/rewrite/layout.h"

#include <algorithm>
#include <unordered_set>

#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// The same primitive for operands whose axis `order[i]` was axis i.
prim::Primitive Reorder(prim::Primitive primitive,
                        const prim::Permutation& order) {
  if (auto* concat = std::get_if<prim::Concat>(&primitive))
    concat->axis = order[concat->axis];
  if (auto* gather = std::get_if<prim::Gather>(&primitive))
    gather->axis = order[gather->axis];
  if (auto* pad = std::get_if<prim::Pad>(&primitive))
    pad->before = prim::Permute(pad->before, prim::Inverse(order));
  if (auto* reduce = std::get_if<prim::Reduce>(&primitive)) {
    for (int& axis : reduce->axes) axis = order[axis];
    std::ranges::sort(reduce->axes);
  }
  return primitive;
}

}  // namespace

prim::Graph AssignLayout(const prim::Graph& graph) {
  std::unordered_set<Id> channel_last;
  return Rewrite(
      graph,
      [&](prim::Builder& b, const prim::Node& node,
          Id /*id*/) -> std::optional<Id> {
        const prim::Layout layout = TraitsOf(node).layout;
        if (layout == prim::Layout::kChannelLast)
          return *channel_last.insert(b.Add(node)).first;
        // As between a stack of images and a volume.
        if (node.Is<prim::Reshape>() &&
            channel_last.contains(node.operands[0]) && node.type.rank() > 3 &&
            node.shape().back() == b.shape(node.operands[0]).back())
          return *channel_last.insert(b.Add(node)).first;
        if (layout != prim::Layout::kAny) return std::nullopt;

        for (Id operand : node.operands) {
          const auto* view = b[operand].As<prim::View>();
          if (view == nullptr || !channel_last.contains(b[operand].operands[0]))
            continue;
          const std::optional<prim::Permutation> order =
              AxisOrder(*view, b.shape(operand));
          if (!order) continue;

          const prim::Permutation back = prim::Inverse(*order);
          std::vector<Id> operands = node.operands;
          for (Id& x : operands) x = b.Transpose(x, back);
          const Id result =
              b.Add(Reorder(node.primitive, *order), operands,
                    {node.type.data_type, prim::Permute(node.shape(), back)});
          channel_last.insert(result);
          return b.Transpose(result, *order);
        }
        // Where the transposes have cancelled, the result is channel-last as it
        // is.
        if (std::ranges::none_of(
                node.operands, [&](Id x) { return channel_last.contains(x); }))
          return std::nullopt;
        return *channel_last.insert(b.Add(node)).first;
      });
}

}  // namespace weldnn::passes
