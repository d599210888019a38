// Integer products take their depth a word at a time: two int16, or four bytes.

#ifndef WELDNN_PASSES_PACK_WORDS_H_
#define WELDNN_PASSES_PACK_WORDS_H_

#include <cstdint>
#include <optional>

#include "graph/prim/builder.h"
#include "passes/pack/panels.h"

namespace weldnn::passes {

// A factor of int16 as uint8 that are `zero` too large.
struct Bytes {
  prim::Id values;
  prim::Id zero;  // A uint8 scalar.
};

// If `x` is made of bytes less one zero point.
std::optional<Bytes> AsBytes(prim::Builder& b, prim::Id x);
// Whether the int16 `x` is known to be from -255 to 255.
bool FitsNineBits(const prim::Builder& b, prim::Id x);
// Whether the int16 `weights` are known to fit in int8.
bool FitsInt8(const prim::Builder& b, prim::Id weights);

// What the `sums` of products with bytes would be without their `zero`. The
// weights have `batch_axes` ahead of their depth.
prim::Id WithoutZero(prim::Builder& b, prim::Id sums, prim::Id zero,
                     prim::Id weights, int batch_axes);

// Fills each of the `groups` along the last axis up to whole words.
prim::Id FillWords(prim::Builder& b, prim::Id x, int64_t groups);

// As Pack, to [batch…, panels, depth…, words, a word for each of the panel].
prim::Id PackWords(prim::Builder& b, prim::Id weights, const Panels& panels);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_WORDS_H_
