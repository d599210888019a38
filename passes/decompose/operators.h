// What each WebNN operator is in terms of primitives.

#ifndef WELDNN_PASSES_DECOMPOSE_OPERATORS_H_
#define WELDNN_PASSES_DECOMPOSE_OPERATORS_H_

#include <vector>

#include "passes/decompose/call.h"
#include "weldnn/op.h"

namespace weldnn::decompose {

// The operator's results. They may still need a cast to their types.
std::vector<Term> DecomposeOperator(Op op, const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_OPERATORS_H_
