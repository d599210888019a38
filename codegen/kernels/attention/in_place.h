// An attention's products for a few queries, as in decoding. Those would use a
// panel only once, so they read the keys and values where they are.

#ifndef WELDNN_CODEGEN_KERNELS_ATTENTION_IN_PLACE_H_
#define WELDNN_CODEGEN_KERNELS_ATTENTION_IN_PLACE_H_

#include "codegen/kernels/attention/heads.h"

namespace weldnn::codegen::attention {

// The rows of a tile, or 0 if a head's keys and values are not whole vectors.
int RowsInPlace(const Heads& heads);

// Leaves whole vectors of scores in the weights. Spare lanes repeat the last
// key.
void ScoreInPlace(Heads& heads, const Tile& tile);
void WeighInPlace(Heads& heads, const Tile& tile, Heads::Finisher finish);

}  // namespace weldnn::codegen::attention

#endif  // WELDNN_CODEGEN_KERNELS_ATTENTION_IN_PLACE_H_
