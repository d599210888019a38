// How a GraphBuilder's user refers to a tensor of the graph.

#ifndef WELDNN_GRAPH_OPERAND_H_
#define WELDNN_GRAPH_OPERAND_H_

#include <cstdint>

#include "graph/graph.h"

namespace weldnn {

// WebNN's MLOperand. Only the builder that made it accepts it.
class Operand {
 public:
  // Refers to nothing, like the result of a call that failed.
  Operand() = default;

  friend bool operator==(Operand, Operand) = default;

 private:
  friend class GraphBuilder;

  Operand(uint64_t builder, ValueId value) : builder_(builder), value_(value) {}

  uint64_t builder_ = 0;
  ValueId value_ = kNoValue;
};

}  // namespace weldnn

#endif  // WELDNN_GRAPH_OPERAND_H_
