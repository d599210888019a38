#include "passes/decompose/recompute.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "graph/prim/traits.h"

namespace weldnn::decompose {
namespace {

// Enough to unpack a mask of bits and apply it to float16.
constexpr int kMaxSteps = 12;

// Counts its steps down from `steps`.
bool IsCheap(Term x, int& steps) {
  const prim::Node& node = x.node();
  if (node.Is<prim::Elementwise>()) {
    --steps;
    return !IsCostly(node.As<prim::Elementwise>()->opcode) && steps >= 0 &&
           std::ranges::all_of(node.operands, [&](prim::Id operand) {
             return IsCheap(x.Sibling(operand), steps);
           });
  }
  if (node.Is<prim::Reshape>()) {
    return IsCheap(x.Sibling(node.operands[0]), steps);
  }
  while (x.node().Is<prim::View, prim::Reshape>()) {
    x = x.Sibling(x.node().operands[0]);
  }
  return x.node().Is<prim::Input, prim::Constant, prim::Splat>();
}

Term MoveSources(Term x, absl::FunctionRef<Term(Term)> move) {
  const prim::Node& node = x.node();
  if (!ReadsInOrder(node)) return move(x);
  std::vector<prim::Id> operands;
  for (const prim::Id operand : node.operands) {
    operands.push_back(MoveSources(x.Sibling(operand), move).id());
  }
  if (node.Is<prim::Reshape>()) return x.Sibling(operands[0]);

  // The step remains a part of the operator that it came from.
  prim::Builder& b = x.builder();
  const ValueType type = {x.data_type(), b.shape(operands[0])};
  const int origin = b.origin();
  b.set_origin(node.origin);
  const prim::Id step = b.Add(node.primitive, std::move(operands), type);
  b.set_origin(origin);
  return x.Sibling(step);
}

}  // namespace

Term Recompute(Term x, absl::FunctionRef<Term(Term)> move) {
  int steps = kMaxSteps;
  return IsCheap(x, steps) ? MoveSources(x, move) : move(x);
}

}  // namespace weldnn::decompose
