// Strips of a few vectors, for the emitters that take columns side by side.

#ifndef WELDNN_CODEGEN_KERNELS_STRIPS_H_
#define WELDNN_CODEGEN_KERNELS_STRIPS_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/evaluation/evaluator.h"

namespace weldnn::codegen {

// Of [0, extent) cut into strips of `width`, covers strip `number`. `body` gets
// vectors of columns, counted from `first`. The last strip of a fixed extent is
// narrower. That of an open one steps back, whole or a vector at a time, so a
// column may be visited twice.
void CoverStrip(
    Evaluator& evaluator, const Index& number, const Dim& extent, int64_t width,
    absl::FunctionRef<void(const Index& first, const std::vector<Index>&)>
        body);

// Covers an open `count` of last columns by vectors, of which the last steps
// back. If the columns that it may `reach` back over are too few, they go one
// by one.
void CoverByVectors(
    Evaluator& evaluator, const Dim& count, const Dim& reach,
    absl::FunctionRef<void(const Index& first, int width)> visit);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_KERNELS_STRIPS_H_
