// What the parts of an attention's emitter share: its two products, a tile of
// queries, and that tile's rows in scratch.

#ifndef WELDNN_CODEGEN_KERNELS_ATTENTION_HEADS_H_
#define WELDNN_CODEGEN_KERNELS_ATTENTION_HEADS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "codegen/evaluation/evaluator.h"
#include "codegen/kernels/register_tile.h"
#include "graph/prim/contraction.h"

namespace weldnn::codegen::attention {

struct Product {
  prim::Id id;
  prim::Id matrix;  // Its second operand: the keys or the values.
  prim::Contraction work;
};

struct Tile {
  Index head;
  Index first_row;
  int rows;
  // It takes the keys from the start of this vector of them up to `end_key`.
  Index first_vector;
  Index end_key;
};

class Heads {
 public:
  explicit Heads(Evaluator& evaluator);

  const Dim& lines() const { return scores.work.lines; }
  const Dim& keys() const { return scores.work.columns; }
  Index EndVector(const Tile& tile) const;

  // In any node of the chain, whose reshapes keep the order of the elements.
  Position At(prim::Id id, const Tile& tile, int row,
              const Index& column) const;
  // Computes a `box` of one head's matrix, from `corner` on, into `memory`.
  void StageMatrix(prim::Id id, const Index& head, const Position& corner,
                   Dims box, const Memory& memory) const;

  using Finisher =
      absl::FunctionRef<void(int row, const Index& column, Value sum)>;
  void Finish(const RegisterTile& registers, const Index& first_column,
              const Values& sums, Finisher finish) const;

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
  Evaluator& evaluator;
  Indexer& indexer;
  const prim::Graph& graph;
  const int lanes;
  const prim::Id softmax;
  const Product scores;
  const Product attention;
  Memory queries;
  Memory weights;  // The scores, and later their exponentials.
                   // NOLINTEND(misc-non-private-member-variables-in-classes)

 private:
  Product ProductAt(prim::Id id) const;
  Memory AllocateRows(const Dim& length) const;
};

}  // namespace weldnn::codegen::attention

#endif  // WELDNN_CODEGEN_KERNELS_ATTENTION_HEADS_H_
