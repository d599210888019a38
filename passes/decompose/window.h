// Convolutions and pools. The primitives are channel-last, so other layouts get
// transposes around them, for a later pass to cancel.

#ifndef WELDNN_PASSES_DECOMPOSE_WINDOW_H_
#define WELDNN_PASSES_DECOMPOSE_WINDOW_H_

#include "passes/decompose/call.h"

namespace weldnn::decompose {

Term Conv2d(const Call& call);
Term ConvTranspose2d(const Call& call);
Term AveragePool2d(const Call& call);
Term L2Pool2d(const Call& call);
Term MaxPool2d(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_WINDOW_H_
