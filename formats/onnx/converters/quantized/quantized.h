// What the converters of quantized operators share.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_QUANTIZED_QUANTIZED_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_QUANTIZED_QUANTIZED_H_

#include "formats/onnx/converters/emitter.h"

namespace weldnn::onnx {

struct Quantized {
  Operand values;
  Operand scale;
  Operand zero;
};

// To uint8, with a range that holds all of `x`, and 0.
Quantized QuantizeDynamically(Emitter& e, Operand x);
// Rounds, adds the zero point, and saturates to the zero point's type.
Operand Rounded(Emitter& e, Operand steps, Operand zero);

// Between integers and the same numbers in float32, also for 4 bits. `op` is
// quantizeLinear or dequantizeLinear.
Operand Unscaled(Emitter& e, Op op, Operand x, DataType integers);
Operand AsFloats(Emitter& e, Operand x);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_QUANTIZED_QUANTIZED_H_
