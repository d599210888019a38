// Takes a tile's sums through the epilogue, and into the outputs.

#ifndef WELDNN_CODEGEN_KERNELS_TILED_RESULTS_H_
#define WELDNN_CODEGEN_KERNELS_TILED_RESULTS_H_

#include <cstdint>
#include <utility>

#include "codegen/kernels/tiled/layer.h"

namespace weldnn::codegen::tiled {

class Results {
 public:
  Results(const Layer& layer, const Tile& tile, Index first_column)
      : layer_(layer),
        evaluator_(layer.evaluator),
        tile_(tile),
        first_column_(std::move(first_column)) {}

  // The lines of a residual and of the result can arrive while a tile is
  // summed. What all rows share, such as a bias, is near already.
  void Prefetch(int64_t width) const;

  // Both take the first columns of the sums. An open `count` of them goes by
  // way of scratch.
  void Store(const Values& sums, int64_t width) const;
  void StoreOpen(const Values& sums, const Dim& count) const;

 private:
  Position At(int row, const Index& column) const;
  void StoreInside(Position position, Value sum, int axis = 1) const;

  const Layer& layer_;
  Evaluator& evaluator_;
  const Tile& tile_;
  const Index first_column_;
};

}  // namespace weldnn::codegen::tiled

#endif  // WELDNN_CODEGEN_KERNELS_TILED_RESULTS_H_
