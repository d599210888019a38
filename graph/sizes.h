// The open sizes of a Graph, and the graph with other sizes in their place.

#ifndef WELDNN_GRAPH_SIZES_H_
#define WELDNN_GRAPH_SIZES_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/dim.h"
#include "graph/graph.h"
#include "weldnn/attributes.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

// Fails unless it has a name, and bounds and a hint that an extent may have.
absl::Status CheckSymbol(const Symbol& symbol);

// The items of the attributes that are open.
Dims OpenSizesOf(const Attributes& attributes);
void CollectSymbols(const Attributes& attributes, Symbols& symbols);
// Those of its types, attributes and constraints. None if the graph is fixed.
Symbols SymbolsOf(const Graph& graph);

// In types, attributes and constraints. Constraints that become certain go.
Graph Substitute(const Graph& graph, const Substitution& substitution);

// With numbers for some of its symbols. Fails if the graph lacks one, or if a
// size is out of its bounds or breaks a constraint or a limit.
absl::StatusOr<Graph> WithSomeSizes(const Graph& graph, const Sizes& sizes);
// The fixed graph that serves a call. `sizes` has all its symbols, and may have
// others.
absl::StatusOr<Graph> AtSizes(const Graph& graph, const Sizes& sizes);

// The sizes of a call whose inputs, in the graph's order, have these types.
// Errors name the input and the dimension.
absl::StatusOr<Sizes> SizesOfCall(const Graph& graph,
                                  absl::Span<const TensorType> inputs);

}  // namespace weldnn

#endif  // WELDNN_GRAPH_SIZES_H_
