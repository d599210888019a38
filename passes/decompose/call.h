// One WebNN node, as the function that decomposes it sees it.

#ifndef WELDNN_PASSES_DECOMPOSE_CALL_H_
#define WELDNN_PASSES_DECOMPOSE_CALL_H_

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "passes/decompose/term.h"

namespace weldnn::decompose {

// Arithmetic reads `operand`, which is never float16, and data movement reads
// `stored`. Either may return whichever type it ends up with: the caller casts
// and conforms results to the node's types.
struct Call {
  prim::Builder& builder;
  const Attributes& attributes;
  std::vector<std::optional<Term>> operands;  // As in the operator table.
  std::vector<ValueType> results;

  Term stored(int index) const { return operands[index].value(); }
  Term operand(int index) const { return stored(index).Widen(); }
  // An operand that broadcasts to the result, with the result's formulas for
  // the extents that it shares with it.
  Term elements(int index) const {
    Dims shape = stored(index).shape();
    std::transform(shape.rbegin(), shape.rend(), result_shape().rbegin(),
                   shape.rbegin(), [](const Dim& own, const Dim& result) {
                     return own == 1 ? own : result;
                   });
    return stored(index).Conform(shape).Widen();
  }
  // Also for an index that only another operator of the family has.
  std::optional<Term> option(int index) const {
    if (index >= std::ssize(operands) || !operands[index]) return std::nullopt;
    return operand(index);
  }
  const Dims& result_shape() const { return results.front().shape; }

  int axis() const { return static_cast<int>(attributes.Int("axis")); }
  std::vector<int> axes(std::string_view name = "axes") const {
    const std::vector<int64_t>& axes = attributes.Ints(name);
    return {axes.begin(), axes.end()};
  }
};

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_CALL_H_
