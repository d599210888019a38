// A conv or a matmul seen as rows times columns, the way tiles see it.

#ifndef WELDNN_GRAPH_PRIM_CONTRACTION_H_
#define WELDNN_GRAPH_PRIM_CONTRACTION_H_

#include <array>
#include <cstdint>

#include "graph/prim/graph.h"
#include "graph/prim/target.h"

namespace weldnn::prim {

// What a tile multiplies.
struct Factors {
  DataType input = DataType::kFloat32;
  DataType weights = DataType::kFloat32;

  // How many of them a step multiplies for each sum.
  int64_t per_word() const { return 32 / BitWidth(input); }
  // Null for float32.
  const DotInstruction* DotOn(const Target& target) const {
    return target.FindDot(input, weights);
  }
};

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
  Factors factors;
  int64_t block_steps = 0;  // If it has MatMul::Blocks.

  Dim rows() const { return lines * line_rows; }
};

inline int64_t PerWord(DataType type) { return Factors{type}.per_word(); }

// Along one axis of a conv: the results that it computes at once, and the
// inputs that those take. An axis with one tap is not transformed.
struct WinogradAxis {
  int64_t tile;
  int64_t side;
};
std::array<WinogradAxis, 2> WinogradAxes(const Conv& conv);

Contraction ContractionOf(const Graph& graph, const Node& node);

// About the same work, in steps of other factors.
Contraction WithFactors(Contraction work, const Factors& factors);

// Positive in the calls in which an attention has a few queries, as in
// decoding. All the heads that share their keys may have one.
Dim FewQueriesMargin(const Dim& queries, const Dim& keys);

// The shape of the part of the first operand that `lines` lines of one batch
// read. A conv's windows must lie inside it.
Dims InputBox(const Graph& graph, const Node& node, const Dim& lines);

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_CONTRACTION_H_
