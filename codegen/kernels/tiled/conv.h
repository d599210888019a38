// The sums of a conv's tile.

#ifndef WELDNN_CODEGEN_KERNELS_TILED_CONV_H_
#define WELDNN_CODEGEN_KERNELS_TILED_CONV_H_

#include "codegen/kernels/tiled/layer.h"

namespace weldnn::codegen::tiled {

Values Convolve(Layer& layer, const Tile& tile);

}  // namespace weldnn::codegen::tiled

#endif  // WELDNN_CODEGEN_KERNELS_TILED_CONV_H_
