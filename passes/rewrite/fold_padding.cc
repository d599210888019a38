#include "passes/rewrite/fold_padding.h"

#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {

prim::Graph FoldPadding(const prim::Graph& graph) {
  return Rewrite(
      graph,
      [](prim::Builder& b, prim::Node node,
         prim::Id /*id*/) -> std::optional<prim::Id> {
        if (!node.Is<prim::Conv, prim::Pool>()) return std::nullopt;
        // On a graph's input the Pad is still channel-first, behind a
        // transpose.
        const prim::Node& operand = b[node.operands[0]];
        const auto* view = operand.As<prim::View>();
        const prim::Node& padded =
            view != nullptr ? b[operand.operands[0]] : operand;
        const auto* pad = padded.As<prim::Pad>();
        if (pad == nullptr || pad->mode != prim::Pad::Mode::kConstant ||
            !pad->before.is_fixed())
          return std::nullopt;
        std::optional<prim::Permutation> order = prim::Permutation{0, 1, 2, 3};
        if (view != nullptr)
          order = IsWhole(*view, padded.shape(), operand.shape())
                      ? AxisOrder(*view, operand.shape())
                      : std::nullopt;
        if (!order) return std::nullopt;

        const DataType type = node.type.data_type;
        const Number ignored = IdentityOf(CombineOf(node), type).CastTo(type);
        const Dims unpadded =
            prim::Permute(b.shape(padded.operands[0]), *order);
        if (pad->value.ToString() != ignored.ToString() ||
            unpadded[0] != operand.shape()[0] ||
            unpadded[3] != operand.shape()[3]) {
          return std::nullopt;
        }
        for (int axis = 0; axis < 2; ++axis) {
          for (auto& phase : WindowOf(node)[axis].phases)
            phase.first -= pad->before[(*order)[axis + 1]].number();
        }
        node.operands[0] = b.Transpose(padded.operands[0], *order);
        return b.Add(node);
      });
}

}  // namespace weldnn::passes
