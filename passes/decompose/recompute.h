// Lets an operator that passes over a tensor twice fuse cheap work ahead of it,
// such as a cast or a mask, into both passes. Fusion computes a value in one
// kernel only, and so would give that work a pass of its own.

#ifndef WELDNN_PASSES_DECOMPOSE_RECOMPUTE_H_
#define WELDNN_PASSES_DECOMPOSE_RECOMPUTE_H_

#include "absl/functional/function_ref.h"
#include "passes/decompose/term.h"

namespace weldnn::decompose {

// Equal to `move(x)`, where `move` only moves elements and begins with a
// reshape. If x is a few cheap steps from the graph's inputs, it is those that
// are moved, and the steps are taken again.
Term Recompute(Term x, absl::FunctionRef<Term(Term)> move);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_RECOMPUTE_H_
