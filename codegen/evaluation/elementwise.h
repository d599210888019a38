// The code for each opcode.

#ifndef WELDNN_CODEGEN_EVALUATION_ELEMENTWISE_H_
#define WELDNN_CODEGEN_EVALUATION_ELEMENTWISE_H_

#include "codegen/backend/emitter.h"
#include "graph/prim/opcode.h"
#include "weldnn/data_type.h"
#include "weldnn/number.h"

namespace weldnn::codegen {

// Any opcode but kCast. A comparison gives a kBool, and kSelect takes one.
Value EmitElementwise(prim::Opcode opcode, const Values& operands);
Value EmitCast(Value x, DataType from, DataType to);

// round_even(x) + zero, cast to the 8-bit type `bytes` and then to `result`,
// which is that type or float32.
Value EmitQuantization(Value x, int zero, DataType bytes, DataType result);
Value EmitConstant(Emitter& emitter, DataType type, Number value,
                   int lanes = 1);
// The lanes, whose number is a power of two, as one scalar.
Value CombineLanes(prim::Opcode combine, Value x);
// Of as many vectors as each has lanes: the sum of the first, of the second…
Value SumEach(Values vectors);
Value EmitIdentity(Emitter& emitter, prim::Opcode combine, DataType type,
                   int lanes);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_ELEMENTWISE_H_
