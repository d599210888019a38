// A conv or a matmul seen as rows times columns, the way tiles see it.

#ifndef WELDNN_GRAPH_PRIM_CONTRACTION_H_
#define WELDNN_GRAPH_PRIM_CONTRACTION_H_

#include <cstdint>

#include "graph/prim/graph.h"

namespace weldnn::prim {

struct Contraction {
  Dim batches = 1;  // Images, or a matmul's matrices.
  int64_t phases = 1;
  Dim lines = 1;  // See Tiling.
  Dim line_rows = 1;
  int64_t groups = 1;
  Dim columns = 1;     // Of one group.
  Dim depth = 1;       // Steps in one sum, at most: products, or words of them.
  int64_t points = 1;  // Winograd does this many such contractions.
  bool packed = false;
  DataType factors = DataType::kFloat32;  // The input's.

  Dim rows() const { return lines * line_rows; }
};

// How many factors a step of a tile multiplies for each sum.
inline int64_t PerWord(DataType factors) { return 32 / BitWidth(factors); }

Contraction ContractionOf(const Graph& graph, const Node& node);

// The shape of the part of the first operand that `lines` lines of one batch
// read. A conv's windows must lie inside it.
Dims InputBox(const Graph& graph, const Node& node, const Dim& lines);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_CONTRACTION_H_
