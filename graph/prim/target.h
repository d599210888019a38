// The CPU that code is generated for, as data.

#ifndef WELDNN_GRAPH_PRIM_TARGET_H_
#define WELDNN_GRAPH_PRIM_TARGET_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "base/cpu_features.h"

namespace weldnn {

// What one core draws from main memory.
inline constexpr double kMemoryBytesPerCycle = 5;

// An instruction that multiplies two vectors of words of 32 bits, and sums the
// products of each lane exactly.
struct DotInstruction {
  int64_t depth;             // 2 for int16, or 4 for uint8 by int8.
  std::string intrinsic;     // LLVM's. Without one, it is spelled out.
  bool accumulates = false;  // Whether it adds to a third vector.
};

struct Target {
  std::string name;  // As --target has it.
  InstructionSet instructions;
  // The CPU, in LLVM's spelling, for which instructions are chosen and ordered.
  std::string tuning = "generic";

  int lanes = 4;  // float32 elements in a vector register.
  int vector_registers = 16;
  bool has_fma = false;
  bool converts_float16 = false;
  std::vector<DotInstruction> dots = {{2}};  // There is one for int16.
  // Of one core.
  int64_t l1_bytes = 32 << 10;
  int64_t l2_bytes = 512 << 10;
  // The price of Winograd's weights, which are up to four times as many. They
  // rarely stay in cache from one run to the next.
  double weight_bytes_per_cycle = kMemoryBytesPerCycle;

  // Null if there is none.
  const DotInstruction* FindDot(int64_t depth) const {
    const auto found = std::ranges::find(dots, depth, &DotInstruction::depth);
    return found == dots.end() ? nullptr : &*found;
  }
};

}  // namespace weldnn

#endif  // WELDNN_GRAPH_PRIM_TARGET_H_
