// Batch norm that takes its own statistics, group norm, and their gradients.

#ifndef WELDNN_PASSES_DECOMPOSE_SET_NORMALIZATION_H_
#define WELDNN_PASSES_DECOMPOSE_SET_NORMALIZATION_H_

#include <vector>

#include "passes/decompose/call.h"

namespace weldnn::decompose {

std::vector<Term> NormalizeSets(const Call& call);
std::vector<Term> NormalizeSetsBackward(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_SET_NORMALIZATION_H_
