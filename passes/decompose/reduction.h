// Operators that combine elements along axes. Reductions keep their axes until
// the very end, so that all those of one operator can share a kernel.

#ifndef WELDNN_PASSES_DECOMPOSE_REDUCTION_H_
#define WELDNN_PASSES_DECOMPOSE_REDUCTION_H_

#include <vector>

#include "passes/decompose/call.h"

namespace weldnn::decompose {

Term Sum(Term x, const std::vector<int>& axes);
Term Mean(Term x, const std::vector<int>& axes);

// Any of the reduce… operators.
Term Reduce(Op op, const Call& call);
// `extreme` is kMax or kMin. The first of equals wins, and NaN beats all.
Term ArgExtreme(prim::Opcode extreme, const Call& call);
Term Softmax(const Call& call);
Term CumulativeSum(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_REDUCTION_H_
