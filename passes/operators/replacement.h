// Builds the operators that take the place of one.

#ifndef WELDNN_PASSES_OPERATORS_REPLACEMENT_H_
#define WELDNN_PASSES_OPERATORS_REPLACEMENT_H_

#include <functional>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "graph/graph.h"
#include "passes/operators/match.h"
#include "weldnn/tensor.h"

namespace weldnn::passes {

class Replacement {
 public:
  Replacement(Graph& graph, const Node& old) : graph_(graph), old_(old) {}

  // kNoValue if validation refuses it or might at some size, or has refused an
  // operand.
  ValueId Add(Op op, std::vector<ValueId> operands, Attributes attributes = {});
  // For one whose demands on the sizes the graph makes already.
  ValueId Repeat(Op op, std::vector<ValueId> operands,
                 Attributes attributes = {});
  ValueId Constant(const Tensor& tensor);
  ValueId Cast(ValueId x, DataType type);
  ValueId Reshape(ValueId x, const Dims& shape);

  // `result` is what the last call gave.
  std::optional<std::vector<Node>> Finish(ValueId result) &&;

 private:
  ValueId Append(Op op, std::vector<ValueId> operands, Attributes attributes,
                 bool may_demand);

  Graph& graph_;
  const Node& old_;
  std::vector<Node> nodes_;
};

// What stands for `y`, or kNoValue.
using Pattern = std::function<ValueId(Match y, Replacement& replacement)>;

// Tries the patterns in turn on each operator's first result.
Graph ReplacePatterns(Graph graph, absl::Span<const Pattern> patterns);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_REPLACEMENT_H_
