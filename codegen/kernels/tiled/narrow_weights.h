// What tiles do about float16 and quantized weights. These reach a kernel as an
// expression that widens them, packed as [batch…, panels, depth…, panel].

#ifndef WELDNN_CODEGEN_KERNELS_TILED_NARROW_WEIGHTS_H_
#define WELDNN_CODEGEN_KERNELS_TILED_NARROW_WEIGHTS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "codegen/evaluation/evaluator.h"
#include "codegen/kernels/register_tile.h"

namespace weldnn::codegen::tiled {

// The steps of the depth that share a word of 4-bit weights, or half of one of
// 2-bit weights.
inline constexpr int64_t kWordSteps = 8;

// Widens the panel at `panel`, a position's leading indices, into scratch,
// where the evaluator then finds it.
void StagePanel(Evaluator& evaluator, prim::Id weights, const Position& panel);

// Whether a matmul's weights are numbers times a scale that a word shares.
bool HasScaledWords(Evaluator& evaluator, prim::Id weights);

// One row's products with a panel of such weights. Widening is then most of the
// work, so each word's sum is scaled, and not each of its weights.
Values MultiplyScaledWords(Evaluator& evaluator, prim::Id weights,
                           const Position& panel, const RegisterTile& tile,
                           absl::FunctionRef<Value(const Index& k)> input);

}  // namespace weldnn::codegen::tiled

#endif  // WELDNN_CODEGEN_KERNELS_TILED_NARROW_WEIGHTS_H_
