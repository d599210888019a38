// Products of short numbers take their depth a word at a time: two of 16 bits,
// or four bytes.

#ifndef WELDNN_PASSES_PACK_WORDS_H_
#define WELDNN_PASSES_PACK_WORDS_H_

#include <cstdint>
#include <optional>

#include "graph/prim/builder.h"
#include "passes/pack/panels.h"

namespace weldnn::passes {

// A factor of int16 as bytes that are `zero` too large.
struct Bytes {
  prim::Id values;
  prim::Id
      zero;  // Of their type and rank, with extents of 1 where it is alike.
};

// If `x` is made of bytes, less a zero point that differs only along the axes
// `apart`. `type` is int8 or uint8.
std::optional<Bytes> AsBytes(prim::Builder& b, prim::Id x, DataType type,
                             const std::vector<int>& apart = {});
// Fills each of the `groups` along the last axis up to whole words.
prim::Id FillWords(prim::Builder& b, prim::Id x, int64_t groups);

// As Pack, to [batch…, panels, depth…, words, a word for each of the panel].
prim::Id PackWords(prim::Builder& b, prim::Id weights, const Panels& panels);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_WORDS_H_
