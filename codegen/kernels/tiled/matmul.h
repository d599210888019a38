// The sums of a matmul's tile.

#ifndef WELDNN_CODEGEN_KERNELS_TILED_MATMUL_H_
#define WELDNN_CODEGEN_KERNELS_TILED_MATMUL_H_

#include <cstddef>

#include "codegen/kernels/tiled/layer.h"

namespace weldnn::codegen::tiled {

// Where the sums of a task's tiles wait for the next part of the depth.
class WaitingSums {
 public:
  explicit WaitingSums(const Layer& layer);

  void Store(const Tile& tile, const Values& sums);
  Values Load(const Tile& tile);

 private:
  static Position PlaceOf(const Tile& tile, size_t sum);

  Memory memory_;  // [panels, tiles, rows, columns]
};

// Over the band's part of the depth. `waiting` is null if there is only one.
Values Multiply(Layer& layer, const Tile& tile, WaitingSums* waiting);

}  // namespace weldnn::codegen::tiled

#endif  // WELDNN_CODEGEN_KERNELS_TILED_MATMUL_H_
