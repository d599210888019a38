#include "passes/rewrite/flatten_contractions.h"

#include "base/dim.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;

Id AsMatrix(prim::Builder& b, Id x) {
  const Dims& shape = b.shape(x);
  return b.Reshape(
      x, {Product(Dims(shape.begin(), shape.end() - 1)), shape.back()});
}

// The pixels that a conv reads, if it reads one for each of its own and no
// padding.
std::optional<Id> PointwiseInput(prim::Builder& b, const prim::Node& node,
                                 const prim::Conv& conv) {
  if (conv.groups > 1) return std::nullopt;
  Id x = node.operands[0];
  for (int axis = 1; axis <= 2; ++axis) {
    const prim::WindowAxis& window = conv.window[axis - 1];
    const Dim& count = node.shape()[axis];
    if (window.phase_count() > 1 || window.max_taps() != 1 ||
        window.first() < 0 ||
        !IsAtMost(window.first() + (count - 1) * window.stride,
                  b.shape(x)[axis] - 1)) {
      return std::nullopt;
    }
    x = b.Slice(x, axis, window.first(), count, window.stride);
  }
  return x;
}

}  // namespace

prim::Graph FlattenContractions(const prim::Graph& graph) {
  return Rewrite(graph,
                 [](prim::Builder& b, const prim::Node& node,
                    Id /*id*/) -> std::optional<Id> {
                   std::optional<Id> input;
                   if (const auto* conv = node.As<prim::Conv>())
                     input = PointwiseInput(b, node, *conv);
                   if (node.Is<prim::MatMul>() && b.rank(node.operands[1]) == 2)
                     input = node.operands[0];
                   if (!input) return std::nullopt;
                   const Id rows = AsMatrix(b, *input);
                   return b.Reshape(
                       b.MatMul(rows, AsMatrix(b, node.operands[1])),
                       node.shape());
                 });
}

}  // namespace weldnn::passes
