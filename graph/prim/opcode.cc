#include "graph/prim/opcode.h"

#include <array>

namespace weldnn::prim {

std::string_view Name(Opcode opcode) {
  static constexpr auto kNames = std::to_array<std::string_view>({
      "copy",       "cast",     "add",   "sub", "mul",   "div",       "max",
      "min",        "pow",      "neg",   "abs", "equal", "not_equal", "less",
      "less_equal", "select",   "and",   "or",  "sqrt",  "floor",     "ceil",
      "round_even", "exp",      "expm1", "log", "tanh",  "sigmoid",   "erf",
      "gelu",       "softplus", "sin",   "cos", "tan",
  });
  static_assert(kNames.size() == static_cast<size_t>(Opcode::kTan) + 1);
  return kNames[static_cast<size_t>(opcode)];
}

bool IsCostly(Opcode opcode) {
  return opcode >= Opcode::kExp || opcode == Opcode::kPow ||
         opcode == Opcode::kDiv || opcode == Opcode::kSqrt;
}

}  // namespace weldnn::prim
