// Local response normalization, and its gradient.

#ifndef WELDNN_PASSES_DECOMPOSE_LOCAL_RESPONSE_H_
#define WELDNN_PASSES_DECOMPOSE_LOCAL_RESPONSE_H_

#include <vector>

#include "passes/decompose/call.h"

namespace weldnn::decompose {

// These also save and use the base of the power, as graph/graph.h describes.
std::vector<Term> LocalResponse(const Call& call);
Term LocalResponseBackward(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_LOCAL_RESPONSE_H_
