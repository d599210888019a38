// Which values share memory. The passes that must see to it, and the placement
// that lays it out, all ask here.
//
// A value is stored in one place. An input or a constant comes with its own, an
// output has the caller's, and an operand that a node *holds* lies within that
// node's. All other values get a block of the arena.

#ifndef WELDNN_GRAPH_PRIM_ALIASING_H_
#define WELDNN_GRAPH_PRIM_ALIASING_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/prim/graph.h"
#include "graph/prim/kernel.h"

namespace weldnn::prim {

// Where a held operand lies in its holder's result.
struct Part {
  Id value;
  int axis = 0;
  Dim first = 0;          // Along `axis`.
  bool is_entry = false;  // It lacks that axis, which is the first.
};

// Of the operands that `node` holds, which are its first ones.
std::vector<Part> PartsOf(const Graph& graph, const Node& node);
size_t CountParts(const Node& node);

// Whether it writes over its parts, so that nothing else may read them.
bool OverwritesParts(const Node& node);

// Whether it cannot be stored anywhere but where it is.
bool ComesWithPlace(const Node& node);

// Whether an output may have the very memory of an input of its type: each
// element is certain to have been read for the last time before it is written.
bool CanOverwrite(const FusedGraph& fused, int input, int output);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_ALIASING_H_
