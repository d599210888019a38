#include "passes/rewrite/fold_scales.h"

#include <unordered_map>

#include "passes/common/constants.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

// A value that equals product + bias, with one bias for each column.
struct Affine {
  Id product;
  std::optional<Id> bias;
};

// The [columns] that `id` repeats for every row, if it does.
std::optional<Id> Columns(prim::Builder& b, Id id) {
  const auto* view = b[id].As<prim::View>();
  if (view == nullptr) return std::nullopt;
  const int last = b.rank(id) - 1;
  for (int axis = 0; axis < last; ++axis) {
    if (b.shape(id)[axis] != 1 &&
        view->axes[axis].source != prim::View::kBroadcast)
      return std::nullopt;
  }
  return b.View(id, {.axes = {{last}}, .origin = Dims(b.rank(id))},
                {b.shape(id)[last]});
}

Affine Scale(prim::Builder& b, const Affine& x, Id factors) {
  const prim::Node& product = b[x.product];
  const Id weights = b.Apply(Opcode::kMul, {product.operands[1], factors});
  Affine scaled = {};
  if (x.bias) scaled.bias = b.Apply(Opcode::kMul, {*x.bias, factors});
  b.set_origin(product.origin);
  scaled.product =
      b.Add(product.primitive, {product.operands[0], weights}, product.type);
  return scaled;
}

}  // namespace

prim::Graph FoldScales(const prim::Graph& graph) {
  const std::vector<int> uses = CountUses(graph);
  const std::vector<Kind> kinds = Classify(graph);
  // A constant that is spread over open rows is not one itself.
  const auto shows_constant = [&](Id id) {
    const prim::Node& node = graph[id];
    return kinds[node.Is<prim::View>() && IsOpen(node) ? node.operands[0]
                                                       : id] == Kind::kConstant;
  };
  std::unordered_map<Id, Affine> affine;  // By old node.

  return Rewrite(
      graph,
      [&](prim::Builder& b, const prim::Node& node,
          Id id) -> std::optional<Id> {
        const std::vector<Id>& old = graph[id].operands;
        if (node.Is<prim::Conv, prim::MatMul>() &&
            kinds[old[1]] == Kind::kConstant && IsFloat(node.type.data_type))
          return (affine[id] = {b.Add(node)}).product;
        if (!node.Is(Opcode::kAdd) && !node.Is(Opcode::kSub) &&
            !node.Is(Opcode::kMul))
          return std::nullopt;

        const int side =
            affine.contains(old[0]) || node.Is(Opcode::kSub) ? 0 : 1;
        if (!affine.contains(old[side]) || uses[old[side]] > 1 ||
            !shows_constant(old[1 - side]))
          return std::nullopt;
        std::optional<Id> columns = Columns(b, node.operands[1 - side]);
        if (!columns || IsOpen(b[*columns])) return std::nullopt;

        Affine x = affine.at(old[side]);
        if (node.Is(Opcode::kMul)) {
          x = Scale(b, x, *columns);
        } else {
          if (node.Is(Opcode::kSub))
            columns = b.Apply(Opcode::kNeg, {*columns});
          x.bias =
              x.bias ? b.Apply(Opcode::kAdd, {*x.bias, *columns}) : *columns;
        }
        affine[id] = x;
        b.set_origin(node.origin);
        return x.bias ? b.Apply(Opcode::kAdd, {x.product, *x.bias}) : x.product;
      });
}

}  // namespace weldnn::passes
