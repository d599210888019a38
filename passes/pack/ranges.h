// What is known of the range of the integers in a value.

#ifndef WELDNN_PASSES_PACK_RANGES_H_
#define WELDNN_PASSES_PACK_RANGES_H_

#include "graph/prim/builder.h"

namespace weldnn::passes {

// These are for an `x` of int16.

// Whether its numbers are all among those of `type`.
bool FitsType(const prim::Builder& b, prim::Id x, DataType type);
// From -255 to 255.
bool FitsNineBits(const prim::Builder& b, prim::Id x);
// Whether it is a constant of int8 from -64 to 64, as ONNX Runtime's
// `reduce_range` makes them. Two products with bytes then fit in int16.
bool FitsSevenBits(const prim::Builder& b, prim::Id x);

// For an `x` of bytes: 4 if it shows fields, 2 if those are constant and would
// all fit in so few, and otherwise 8.
int FieldBits(const prim::Builder& b, prim::Id x);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_RANGES_H_
