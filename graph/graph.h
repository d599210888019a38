// What a Graph is made of: WebNN operators, as the user built them.

#ifndef WELDNN_GRAPH_GRAPH_H_
#define WELDNN_GRAPH_GRAPH_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/constraint.h"
#include "base/value_type.h"
#include "weldnn/attributes.h"
#include "weldnn/buffer.h"
#include "weldnn/graph.h"
#include "weldnn/op.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

// An index into Graph::values.
using ValueId = int32_t;
inline constexpr ValueId kNoValue = -1;
// Inputs, constants and results together.
inline constexpr int kMaxGraphValues = 1 << 20;

// An input, a constant, or a result of a node.
struct Value {
  ValueType type;
  std::optional<Buffer> constant;  // Dense, row-major, and maybe unaligned.
};

// api/normalization/graph.cc goes beyond the table in one way, which no builder
// can: it gives localResponseNormalization a second result, the float32 base of
// its power, and hands that to the backward operator as a third operand.
struct Node {
  Op op;
  // One for each operand in the operator table, in its order, with kNoValue for
  // an option that was left out. concat has one for each of its inputs.
  std::vector<ValueId> operands;
  // Complete: validation has filled in every default, also those that depend on
  // shapes. Only what the results' shapes already say may be absent.
  Attributes attributes;
  std::vector<ValueId> results;
  std::string label;
};

struct NamedValue {
  std::string name;
  ValueId value;
};

}  // namespace weldnn

#endif  // WELDNN_GRAPH_GRAPH_H_
