// The CPU that code is generated for, as data.

#ifndef WELDNN_GRAPH_PRIM_TARGET_H_
#define WELDNN_GRAPH_PRIM_TARGET_H_

#include <cstdint>
#include <string>

#include "base/cpu_features.h"

namespace weldnn {

// What one core draws from main memory.
inline constexpr double kMemoryBytesPerCycle = 5;

struct Target {
  std::string name;  // As --target has it.
  InstructionSet instructions;
  // The CPU, in LLVM's spelling, for which instructions are chosen and ordered.
  std::string tuning = "generic";

  int lanes = 4;  // float32 elements in a vector register.
  int vector_registers = 16;
  bool has_fma = false;
  bool converts_float16 = false;
  // Of one core.
  int64_t l1_bytes = 32 << 10;
  int64_t l2_bytes = 512 << 10;
  // The price of Winograd's weights, which are up to four times as many. They
  // rarely stay in cache from one run to the next.
  double weight_bytes_per_cycle = kMemoryBytesPerCycle;
};

}  // namespace weldnn

#endif  // WELDNN_GRAPH_PRIM_TARGET_H_
