// Matrix products.

#ifndef WELDNN_PASSES_DECOMPOSE_MATRIX_H_
#define WELDNN_PASSES_DECOMPOSE_MATRIX_H_

#include "passes/decompose/call.h"

namespace weldnn::decompose {

Term Gemm(const Call& call);
Term Matmul(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_MATRIX_H_
