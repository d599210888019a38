// Quantization, and the packing of 4-bit tensors at the graph's edges.

#ifndef WELDNN_PASSES_DECOMPOSE_QUANTIZATION_H_
#define WELDNN_PASSES_DECOMPOSE_QUANTIZATION_H_

#include "passes/decompose/call.h"

namespace weldnn::decompose {

Term QuantizeLinear(const Call& call);
Term DequantizeLinear(const Call& call);

// The type that primitives hold elements of `type` in: 8 bits for 4.
DataType Unpacked(DataType type);
// Between a 4-bit tensor's bytes, as one row of uint8, and its elements.
Term UnpackNibbles(Term bytes, const ValueType& type);
Term PackNibbles(Term x);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_QUANTIZATION_H_
