// Operators that move elements to places that their sizes alone decide.

#ifndef WELDNN_PASSES_DECOMPOSE_MOVEMENT_H_
#define WELDNN_PASSES_DECOMPOSE_MOVEMENT_H_

#include <vector>

#include "passes/decompose/call.h"

namespace weldnn::decompose {

Term Concat(const Call& call);
Term Pad(const Call& call);
Term Range(const Call& call);
Term Reverse(const Call& call);
Term Slice(const Call& call);
std::vector<Term> Split(const Call& call);
Term Triangular(const Call& call);

// Both grow each axis by a whole factor: 1 2 becomes 1 2 1 2 when tiled, and
// 1 1 2 2 when stretched.
Term Tile(Term x, const Dims& shape);
Term Stretch(Term x, const Dims& shape);

// Puts `value` around one axis.
Term PadAxis(Term x, int axis, const Dim& before, const Dim& after,
             Number value = 0);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_MOVEMENT_H_
