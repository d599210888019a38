// Elementary functions as vector code that calls nothing. Each takes and gives
// float32 with any number of lanes, and passes NaN on. docs/numerics.md has the
// error bounds.

#ifndef WELDNN_CODEGEN_MATH_MATH_H_
#define WELDNN_CODEGEN_MATH_MATH_H_

#include "codegen/backend/emitter.h"

namespace weldnn::codegen {

Value Exp(Value x);
Value Expm1(Value x);
Value Log(Value x);
// Either operand may be a scalar. Special cases are those of C's pow.
Value Pow(Value x, Value y);

Value Tanh(Value x);
Value Sigmoid(Value x);
Value Softplus(Value x);
Value Erf(Value x);
Value Gelu(Value x);

Value Sin(Value x);
Value Cos(Value x);
Value Tan(Value x);

// Between float32 and the bits of a float16 or a bfloat16, on any target.
Value FromFloat16(Value bits);
Value ToFloat16(Value x);
Value FromBFloat16(Value bits);
Value ToBFloat16(Value x);
// A float64 as a float32 that rounds to either of those as it would itself.
Value RoundToOdd(Value x);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_MATH_MATH_H_
