// What an elementwise primitive computes.

#ifndef WELDNN_GRAPH_PRIM_OPCODE_H_
#define WELDNN_GRAPH_PRIM_OPCODE_H_

#include <cstdint>
#include <string_view>

#include "weldnn/data_type.h"
#include "weldnn/number.h"

namespace weldnn::prim {

// Operands and result share one type, unless said otherwise. Integers wrap.
enum class Opcode : uint8_t {
  kCopy,
  // To the node's type. Float to integer truncates and saturates, with NaN as
  // 0; integer to integer keeps the low bits. float16 and bfloat16 are made
  // only of float32 or float64, and give only float32.
  kCast,
  kAdd,
  kSub,
  kMul,
  kDiv,  // Integers truncate, and x / 0 is 0.
  kMax,  // NaN if either is.
  kMin,
  kPow,  // For integers, a negative exponent gives 1 / x^-y as kDiv would.
  kNeg,
  kAbs,
  // Comparisons give a uint8 0 or 1.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kSelect,  // (uint8 condition, if not 0, if 0)
  // Integers only.
  kAnd,
  kOr,
  // float32 and float64 only.
  kSqrt,
  kFloor,
  kCeil,
  kRoundEven,
  // The same, and computed by codegen/math/.
  kExp,
  kExpm1,
  kLog,
  kTanh,
  kSigmoid,
  kErf,
  kGelu,
  kSoftplus,
  kSin,
  kCos,
  kTan,
};

// The data types of an opcode's operands and result.
enum class Typing : uint8_t {
  kMoves,    // Any one type.
  kNumeric,  // Any one type but float16 and bfloat16.
  kInteger,
  kReal,  // float32 or float64.
  kComparison,
  kSelection,
  kConversion,
};

struct OpcodeTraits {
  std::string_view name;
  int operands;
  Typing typing;
  // It costs more than storing its result and loading it again.
  bool costly;
};

OpcodeTraits TraitsOf(Opcode opcode);

inline std::string_view Name(Opcode opcode) { return TraitsOf(opcode).name; }
inline bool IsCostly(Opcode opcode) { return TraitsOf(opcode).costly; }

// What leaves the other operand of a reduction's `combine` unchanged.
Number IdentityOf(Opcode combine, DataType type);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_OPCODE_H_
