// The sums of a tile whose integer factors are scaled by blocks of the depth;
// see prim::MatMul::Blocks.

#ifndef WELDNN_CODEGEN_KERNELS_TILED_BLOCKS_H_
#define WELDNN_CODEGEN_KERNELS_TILED_BLOCKS_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/evaluation/evaluator.h"
#include "codegen/kernels/register_tile.h"

namespace weldnn::codegen::tiled {

struct BlockOperands {
  const std::vector<Index>& rows;
  const Index& panel;
  // A word of the tile's `row`.
  absl::FunctionRef<Value(int row, const Index& k)> input;
  // Told of the words of each column that come next.
  absl::FunctionRef<void(const Index& word, int64_t count)> prefetch;
};

// In float32.
Values MultiplyBlocks(Evaluator& evaluator, const RegisterTile& tile,
                      const BlockOperands& operands);

}  // namespace weldnn::codegen::tiled

#endif  // WELDNN_CODEGEN_KERNELS_TILED_BLOCKS_H_
