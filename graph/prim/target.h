// The CPU that code is generated for, as data.

#ifndef WELDNN_GRAPH_PRIM_TARGET_H_
#define WELDNN_GRAPH_PRIM_TARGET_H_

#include <cstdint>
#include <string>

namespace weldnn {

struct Target {
  // In LLVM's spelling.
  std::string triple;
  std::string cpu;
  std::string features;

  int lanes = 4;  // float32 elements in a vector register.
  int vector_registers = 16;
  bool has_fma = false;
  bool converts_float16 = false;
  // Of one core.
  int64_t l1_bytes = 32 << 10;
  int64_t l2_bytes = 512 << 10;
};

}  // namespace weldnn

#endif  // WELDNN_GRAPH_PRIM_TARGET_H_
