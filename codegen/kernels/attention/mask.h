// Finds the keys that an attention hides whatever their scores: those to which
// the work before its softmax gives a huge negative number.

#ifndef WELDNN_CODEGEN_KERNELS_ATTENTION_MASK_H_
#define WELDNN_CODEGEN_KERNELS_ATTENTION_MASK_H_

#include "codegen/kernels/attention/heads.h"

namespace weldnn::codegen::attention {

// Leaves out the first and the last vectors of keys that none of the tile's
// queries sees. A query that sees no key may weigh all alike, and keeps them.
Tile SkipHiddenKeys(const Heads& heads, Tile tile);

}  // namespace weldnn::codegen::attention

#endif  // WELDNN_CODEGEN_KERNELS_ATTENTION_MASK_H_
