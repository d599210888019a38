// Follows a position from node to node of a kernel. Evaluating and probing
// both go by it, and so agree on what is read.

#ifndef WELDNN_CODEGEN_EVALUATION_POSITIONS_H_
#define WELDNN_CODEGEN_EVALUATION_POSITIONS_H_

#include <vector>

#include "codegen/evaluation/indexer.h"
#include "graph/prim/graph.h"

namespace weldnn::codegen {

class Positions {
 public:
  Positions(const prim::Graph& graph, Indexer& indexer);

  // Where a node that moves data reads. For a pad it may be out of range.
  Position OfOperand(const prim::Node& node, const Position& position) const;
  // Where the anchor's element at `position` ends up in node `id`.
  Position FromAnchor(prim::Id id, const Position& position) const;

 private:
  const prim::Graph& graph_;
  Indexer& indexer_;
  std::vector<bool> follows_anchor_;  // By node.
};

// Where a ToFields reads the numbers of a word.
std::vector<Position> FieldsOfWord(const prim::Node& node,
                                   const Position& position);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_POSITIONS_H_
