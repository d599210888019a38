// Looks at the operators beneath a value of a WebNN graph.

#ifndef WELDNN_PASSES_OPERATORS_MATCH_H_
#define WELDNN_PASSES_OPERATORS_MATCH_H_

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "graph/graph.h"

namespace weldnn::passes {

// A value, or none. Any question about none fails, so a pattern is a chain of
// steps with one check at its end.
class Match {
 public:
  // By value; null for an input or a constant.
  using Producers = std::vector<const Node*>;

  Match() = default;
  Match(const Graph& graph, const Producers& producers, ValueId id)
      : graph_(&graph), producers_(&producers), id_(id) {}

  explicit operator bool() const { return id_ != kNoValue; }
  // Whether both are one and the same value.
  bool Is(const Match& other) const { return *this && id_ == other.id_; }

  // This value, if `op` makes it.
  Match Of(Op op) const;
  Match operator[](size_t operand) const;
  // The operands of a commutative `op` in both orders, or nothing.
  std::vector<std::pair<Match, Match>> Pairs(Op op) const;
  // For `op` of x and a single number, these two. The number is on the right,
  // unless `op` is add or mul.
  std::pair<Match, double> WithScalar(Op op) const;
  // x, if that number is `value` as nearly as its data type can say.
  Match With(Op op, double value) const;
  // Its value, if it is a constant of one element.
  std::optional<double> Scalar() const;
  // Whether it is a constant that is `value` everywhere.
  bool Holds(double value) const;

  // These need a value, and the last two its operator.
  bool IsConstant() const { return graph_->values[id_].constant.has_value(); }
  ValueId id() const { return id_; }
  const ValueType& type() const { return graph_->values[id_].type; }
  const Dims& shape() const { return type().shape; }
  Op op() const { return node()->op; }
  const Attributes& options() const { return node()->attributes; }

 private:
  const Node* node() const { return *this ? (*producers_)[id_] : nullptr; }

  const Graph* graph_ = nullptr;
  const Producers* producers_ = nullptr;
  ValueId id_ = kNoValue;
};

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_MATCH_H_
