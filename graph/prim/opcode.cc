#include "graph/prim/opcode.h"

#include "base/element.h"

namespace weldnn::prim {

OpcodeTraits TraitsOf(Opcode opcode) {
  using enum Opcode;
  using enum Typing;
  // With no default, so that a new opcode needs a row.
  // clang-format off
  switch (opcode) {
    case kCopy:       return {"copy",       1, kMoves,      false};
    case kCast:       return {"cast",       1, kConversion, false};
    case kAdd:        return {"add",        2, kNumeric,    false};
    case kSub:        return {"sub",        2, kNumeric,    false};
    case kMul:        return {"mul",        2, kNumeric,    false};
    case kDiv:        return {"div",        2, kNumeric,    true};
    case kMax:        return {"max",        2, kNumeric,    false};
    case kMin:        return {"min",        2, kNumeric,    false};
    case kPow:        return {"pow",        2, kNumeric,    true};
    case kNeg:        return {"neg",        1, kNumeric,    false};
    case kAbs:        return {"abs",        1, kNumeric,    false};
    case kEqual:      return {"equal",      2, kComparison, false};
    case kNotEqual:   return {"not_equal",  2, kComparison, false};
    case kLess:       return {"less",       2, kComparison, false};
    case kLessEqual:  return {"less_equal", 2, kComparison, false};
    case kSelect:     return {"select",     3, kSelection,  false};
    case kAnd:        return {"and",        2, kInteger,    false};
    case kOr:         return {"or",         2, kInteger,    false};
    case kSqrt:       return {"sqrt",       1, kReal,       true};
    case kFloor:      return {"floor",      1, kReal,       false};
    case kCeil:       return {"ceil",       1, kReal,       false};
    case kRoundEven:  return {"round_even", 1, kReal,       false};
    case kExp:        return {"exp",        1, kReal,       true};
    case kExpm1:      return {"expm1",      1, kReal,       true};
    case kLog:        return {"log",        1, kReal,       true};
    case kTanh:       return {"tanh",       1, kReal,       true};
    case kSigmoid:    return {"sigmoid",    1, kReal,       true};
    case kErf:        return {"erf",        1, kReal,       true};
    case kGelu:       return {"gelu",       1, kReal,       true};
    case kSoftplus:   return {"softplus",   1, kReal,       true};
    case kSin:        return {"sin",        1, kReal,       true};
    case kCos:        return {"cos",        1, kReal,       true};
    case kTan:        return {"tan",        1, kReal,       true};
  }
  // clang-format on
  __builtin_unreachable();
}

Number IdentityOf(Opcode combine, DataType type) {
  if (combine == Opcode::kMax) return Lowest(type);
  if (combine == Opcode::kMin) return Highest(type);
  return combine == Opcode::kMul ? 1 : 0;
}

}  // namespace weldnn::prim
