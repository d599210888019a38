// What a value is made of, beneath the views and reshapes above it.

#ifndef WELDNN_PASSES_PACK_THROUGH_VIEWS_H_
#define WELDNN_PASSES_PACK_THROUGH_VIEWS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/prim/builder.h"

namespace weldnn::passes {

// If `x` shows the result of an `opcode`: its operands, shown in the same way.
std::optional<std::vector<prim::Id>> OperandsOf(prim::Builder& b, prim::Id x,
                                                prim::Opcode opcode);

// cast(bytes) − zero, both of one shape.
struct Centered {
  prim::Id bytes;
  prim::Id zero;
};
// If `x` shows that, or just the cast.
std::optional<Centered> AsCentered(prim::Builder& b, prim::Id x);

// A divisor n of the axis's extent such that broadcasts make each run of n
// elements along it equal.
int64_t RunLength(const prim::Builder& b, prim::Id x, int axis);

// One element of each run of `length`, which divides the RunLength. A slice
// would do, but to fold that, all the runs would have to be written out first.
// The shape is fixed.
prim::Id Thin(prim::Builder& b, prim::Id x, int axis, int64_t length);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_THROUGH_VIEWS_H_
