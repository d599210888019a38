#include "passes/rewrite/simplify.h"

#include <cmath>

#include "graph/prim/views.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

std::optional<Id> SimplifyArithmetic(prim::Builder& b, const prim::Node& node) {
  if (node.type.data_type != DataType::kFloat32 || node.operands.size() != 2)
    return std::nullopt;
  const Id x = node.operands[0];
  const std::optional<double> y = SplatValue(b[node.operands[1]]);
  if (y == 1 &&
      (node.Is(Opcode::kPow) || node.Is(Opcode::kMul) || node.Is(Opcode::kDiv)))
    return x;
  if (y == 0 && !std::signbit(*y) && node.Is(Opcode::kSub)) return x;
  if ((y == 2 || y == 3) && node.Is(Opcode::kPow)) {
    const Id square = b.Apply(Opcode::kMul, {x, x});
    return y == 2 ? square : b.Apply(Opcode::kMul, {square, x});
  }
  // Only a power of two has an exact reciprocal.
  int exponent = 0;
  if (y && node.Is(Opcode::kDiv) &&
      std::abs(std::frexp(*y, &exponent)) == 0.5 && std::abs(exponent) < 120) {
    return b.Apply(Opcode::kMul, {x, b.Scalar(DataType::kFloat32, 1 / *y)});
  }
  return std::nullopt;
}

}  // namespace

prim::Graph Simplify(const prim::Graph& graph) {
  return Rewrite(
      graph,
      [](prim::Builder& b, const prim::Node& node,
         Id /*id*/) -> std::optional<Id> {
        // As a reshape, one that conforms would cost divisions.
        if (const auto* view = node.As<prim::View>();
            view != nullptr && !view->conforms &&
            KeepsOrder(*view, b.shape(node.operands[0]), node.shape())) {
          return b.Reshape(node.operands[0], node.shape());
        }
        return SimplifyArithmetic(b, node);
      });
}

}  // namespace weldnn::passes
