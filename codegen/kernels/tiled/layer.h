// What the parts of the tiled emitter share: the conv or matmul with the ways
// to read its operands, and where a tile lies in it.

#ifndef WELDNN_CODEGEN_KERNELS_TILED_LAYER_H_
#define WELDNN_CODEGEN_KERNELS_TILED_LAYER_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "codegen/evaluation/evaluator.h"
#include "codegen/kernels/register_tile.h"
#include "codegen/kernels/sliding.h"
#include "graph/prim/contraction.h"

namespace weldnn::codegen::tiled {

// The rows of one task.
struct Band {
  Index batch;
  Index first_row;
  Index end_row;
  std::vector<Phase> phases;  // Of a conv: y, then x.
  // What it is multiplied by.
  Index first_panel;
  Index end_panel;
  Index part;  // Of the depth.
};

// The rows of one tile.
struct Rows {
  Index number;                                 // Of the tile in its band.
  std::vector<std::pair<Index, Index>> places;  // Line, and row in the line.
  bool is_all = false;  // Whether the result has no others.

  bool is_only() const { return is_all && places.size() == 1; }
};

struct Tile {
  const Band& band;
  const Rows& rows;
  Index group;
  Index panel;  // Among those of all groups.
  RegisterTile registers;
};

class Layer {
 public:
  explicit Layer(Evaluator& evaluator);

  // The leading axes of a matmul's tensors, followed by `rest`.
  Position InBatch(const Index& batch, const Position& rest) const {
    return indexer.InMatrix(batch, node.shape(), rest);
  }

  // Computes the part of the input that a band reads into scratch: its padding,
  // any work ahead of the contraction, and a layout that suits the tiles.
  void Stage(const Index& task, const Dim& band_tasks, const Index& batch,
             const Index& first_line);

  // In both of these, the last index counts words.
  Value Input(const Position& position);
  Value Weights(const Position& position) const;

  // For the words [k, k + count) of each column of the panel at `first`.
  void Prefetch(const Position& first, const Rows& rows, const Index& k,
                int64_t count) const;

  Evaluator& evaluator;
  Indexer& indexer;
  const prim::Graph& graph;
  const prim::Node& node;
  const prim::Conv* const conv;  // Null for a matmul.
  const prim::Id input;
  const prim::Id weights;
  const prim::Tiling& tiling;
  const prim::Contraction work;
  const Dim parts;  // Of the depth.

 private:
  Value Words(prim::Id id, Position position,
              std::optional<Memory> staged) const;

  const int64_t per_word_;
  std::optional<Memory> staged_;
};

}  // namespace weldnn::codegen::tiled

#endif  // WELDNN_CODEGEN_KERNELS_TILED_LAYER_H_
