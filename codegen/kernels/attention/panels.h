// An attention's products for many queries. A task first stages its head's keys
// and values as panels. A last panel steps back to end with its tensor. Open
// sizes may be smaller than a panel, whose spare columns then hold zeros.

#ifndef WELDNN_CODEGEN_KERNELS_ATTENTION_PANELS_H_
#define WELDNN_CODEGEN_KERNELS_ATTENTION_PANELS_H_

#include <cstdint>

#include "codegen/kernels/attention/heads.h"

namespace weldnn::codegen::attention {

class Panels {
 public:
  explicit Panels(Heads& heads);

  // Once, before all else.
  void Clear();
  void Stage(const Index& head);

  // The tile's queries by the keys, and its weights by the values. The former
  // may also give scores before and after those that the tile takes.
  void Score(const Tile& tile, Heads::Finisher finish);
  void Weigh(const Tile& tile, Heads::Finisher finish);

 private:
  struct Matrix {
    const Product& product;
    int64_t width;  // Of a panel.
    Memory memory;  // [panels·depth, width]
  };
  struct Panel {
    Index first_column;
    Memory memory;
  };
  struct Range {
    Index first;
    Index end;
  };

  Matrix Allocate(const Product& product);
  Panel PanelOf(const Matrix& matrix, const Index& number);
  void Stage(const Matrix& matrix, const Index& head);
  void StageQueries(const Tile& tile);
  Values Sum(const RegisterTile& registers, Memory& rows, Memory& panel,
             const Range& depth);
  void Multiply(const Tile& tile, Memory& rows, const Matrix& matrix,
                const Range& depth, const Range& columns,
                Heads::Finisher finish);

  Heads& heads_;
  Indexer& indexer_;
  const Matrix keys_;
  const Matrix values_;
};

}  // namespace weldnn::codegen::attention

#endif  // WELDNN_CODEGEN_KERNELS_ATTENTION_PANELS_H_
