// resample2d, one axis at a time.

#ifndef WELDNN_PASSES_DECOMPOSE_RESAMPLE_H_
#define WELDNN_PASSES_DECOMPOSE_RESAMPLE_H_

#include "passes/decompose/call.h"

namespace weldnn::decompose {

Term Resample2d(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_RESAMPLE_H_
