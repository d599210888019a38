// The inner loop that matmul, convolution and Winograd share: a few rows by a
// few vectors of sums that stay in registers.

#ifndef WELDNN_CODEGEN_KERNELS_REGISTER_TILE_H_
#define WELDNN_CODEGEN_KERNELS_REGISTER_TILE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/evaluation/indexer.h"
#include "codegen/evaluation/memory.h"
#include "graph/prim/contraction.h"

namespace weldnn::codegen {

struct RegisterTile {
  int rows;
  std::vector<Index> columns;  // The lanes of each vector.
  // Steps in one turn of the loop. By default, what suits the target.
  std::optional<int64_t> unroll;
  // Those of fewer than 32 bits come in words.
  prim::Factors factors;

  // Sums go by row, then by vector.
  Values Zeros(Emitter& emitter) const;

  struct Operands {
    // With words, `k` may have two lanes.
    absl::FunctionRef<Value(int row, const Index& k)> scalar;
    absl::FunctionRef<Value(const Index& k, const Index& column)> vector;
    // Called once for each turn of the loop, which takes `count` steps from
    // `k`.
    absl::FunctionRef<void(const Index& k, int64_t count)> prefetch;
  };
  // Adds scalar(row, k) · vector(k, column) for each k below `depth`, in order.
  // The sums are as the target's DotInstruction leaves them, but not in
  // squares.
  Values Accumulate(Indexer& indexer, Values sums, const Dim& depth,
                    const Operands& operands) const;
};

// Spreads the fetching of the next `depth` steps of weights, which lie
// `distance` further on, over the `passes` that the row tiles make over the
// present ones. Memory then works while they do.
struct WeightPrefetch {
  int64_t panel;
  Dim depth;
  Dim distance;
  Dim passes;
  int64_t per_word = 1;  // The others count words, and not elements.

  // For the steps [k, k + count) of one pass over the panel at `start`.
  void Emit(Memory& weights, const Index& start, const Index& pass,
            const Index& k, int64_t count) const;
};

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_KERNELS_REGISTER_TILE_H_
