// The functions of math.h in float64. They are made for accuracy, of series
// whose terms are exact, and not for speed.

#ifndef WELDNN_CODEGEN_MATH_FLOAT64_H_
#define WELDNN_CODEGEN_MATH_FLOAT64_H_

#include "codegen/backend/emitter.h"

namespace weldnn::codegen::float64 {

Value Exp(Value x);
Value Expm1(Value x);
Value Log(Value x);
Value Pow(Value x, Value y);

Value Tanh(Value x);
Value Sigmoid(Value x);
Value Softplus(Value x);
Value Erf(Value x);
Value Gelu(Value x);

Value Sin(Value x);
Value Cos(Value x);
Value Tan(Value x);

}  // namespace weldnn::codegen::float64

#endif  // WELDNN_CODEGEN_MATH_FLOAT64_H_
