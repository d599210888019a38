// Which nodes depend on constants alone, and when they are computed.

#ifndef WELDNN_PASSES_COMMON_CONSTANTS_H_
#define WELDNN_PASSES_COMMON_CONSTANTS_H_

#include <cstdint>
#include <vector>

#include "graph/prim/graph.h"

namespace weldnn::passes {

enum class Kind : uint8_t {
  kVariable,  // It depends on an input or on an open size.
  kConstant,  // FoldConstants can compute it.
  // Cheap to compute from constants, but much larger than they are: float16 or
  // quantized weights as float32. Each kernel that reads it computes it.
  kWidened,
};

// By node.
std::vector<Kind> Classify(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_COMMON_CONSTANTS_H_
