// What passes have in common: each builds a new graph from the old one, in
// order.

#ifndef WELDNN_PASSES_COMMON_REWRITE_H_
#define WELDNN_PASSES_COMMON_REWRITE_H_

#include <map>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "graph/prim/builder.h"
#include "graph/prim/graph.h"

namespace weldnn::passes {

// Gets the old graph's node `id` with its operands already rewritten. Returns
// what stands for it in the new graph, or nothing to keep it as it is.
using Rule = absl::FunctionRef<std::optional<prim::Id>(
    prim::Builder& b, const prim::Node& node, prim::Id id)>;

// What no output needs is dropped, both before and after the rule.
prim::Graph Rewrite(const prim::Graph& graph, Rule rule);

prim::Graph RemoveDeadCode(const prim::Graph& graph);

// Copies nodes of a graph into a builder, with all beneath them, each once.
class Copier {
 public:
  explicit Copier(const prim::Graph& graph) : graph_(graph) {}

  // Always with the same `b`.
  prim::Id Copy(prim::Builder& b, prim::Id id);

 private:
  const prim::Graph& graph_;
  std::map<prim::Id, prim::Id> copies_;
};

// How often each node is an operand or an output.
std::vector<int> CountUses(const prim::Graph& graph);

// The nodes that have each node as an operand, once for each time.
std::vector<std::vector<prim::Id>> FindReaders(const prim::Graph& graph);

// The value of a node that is the same everywhere.
std::optional<double> SplatValue(const prim::Node& node);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_COMMON_REWRITE_H_
