// Gathers and scatters: operators that move elements by indices in a tensor.

#ifndef WELDNN_PASSES_DECOMPOSE_INDEXING_H_
#define WELDNN_PASSES_DECOMPOSE_INDEXING_H_

#include "passes/decompose/call.h"

namespace weldnn::decompose {

Term Gather(const Call& call);
Term GatherElements(const Call& call);
Term GatherND(const Call& call);
Term ScatterElements(const Call& call);
Term ScatterND(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_INDEXING_H_
