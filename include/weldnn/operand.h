// How a GraphBuilder's user refers to a tensor of the graph.

#ifndef WELDNN_OPERAND_H_
#define WELDNN_OPERAND_H_

#include <cstdint>

namespace weldnn {

// WebNN's MLOperand. Only the builder that made it accepts it.
class Operand {
 public:
  // Refers to nothing, like the result of a call that failed.
  Operand() = default;

  friend bool operator==(Operand, Operand) = default;

 private:
  friend class GraphBuilder;

  Operand(uint64_t builder, int32_t value) : builder_(builder), value_(value) {}

  uint64_t builder_ = 0;
  int32_t value_ = -1;  // Its place among the graph's values.
};

}  // namespace weldnn

#endif  // WELDNN_OPERAND_H_
