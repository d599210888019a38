// Batch, instance and layer normalization.

#ifndef WELDNN_PASSES_DECOMPOSE_NORMALIZATION_H_
#define WELDNN_PASSES_DECOMPOSE_NORMALIZATION_H_

#include "passes/decompose/call.h"

namespace weldnn::decompose {

// The square root of `variance` plus the call's epsilon.
Term Deviation(Term variance, const Call& call);

Term BatchNormalization(const Call& call);
Term InstanceNormalization(const Call& call);
Term LayerNormalization(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_NORMALIZATION_H_
