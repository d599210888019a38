#include "codegen/kernels/attention/panels.h"

#include <algorithm>

namespace weldnn::codegen::attention {

Panels::Panels(Heads& heads)
    : heads_(heads),
      indexer_(heads.indexer),
      keys_(Allocate(heads.scores)),
      values_(Allocate(heads.attention)) {}

Panels::Matrix Panels::Allocate(const Product& product) {
  const prim::Contraction& work = product.work;
  const int64_t width = std::min(heads_.evaluator.schedule().tiling.panel,
                                 UpperBound(work.columns));
  return {product, width,
          heads_.evaluator.AllocateScratch(
              DataType::kFloat32,
              {CeilDiv(work.columns, width) * work.depth, width})};
}

Panels::Panel Panels::PanelOf(const Matrix& matrix, const Index& number) {
  const prim::Contraction& work = matrix.product.work;
  return {
      indexer_.Min(number * matrix.width, Max(work.columns - matrix.width, 0)),
      matrix.memory.At({number * -work.depth, 0})};
}

// What else the scratch holds might be subnormal, and slow to multiply.
void Panels::Clear() {
  indexer_.IfLess(heads_.keys(), keys_.width, [&] {
    Memory panel = PanelOf(keys_, 0).memory;
    indexer_.For(0, heads_.scores.work.depth, [&](const Index& k) {
      for (const Index& column : Index::Vectors(keys_.width, heads_.lanes))
        panel.Store({k, column},
                    heads_.evaluator.emitter().Constant(Scalar::kF32, 0));
    });
  });
}

void Panels::Stage(const Index& head) {
  Stage(keys_, head);
  Stage(values_, head);
}

void Panels::Stage(const Matrix& matrix, const Index& head) {
  const Dim& columns = matrix.product.work.columns;
  const int64_t width = matrix.width;
  const auto stage = [&](const Panel& panel, const Index& first,
                         const Dim& count) {
    heads_.StageMatrix(matrix.product.matrix, head, {0, first},
                       {matrix.product.work.depth, count},
                       panel.memory.At({0, panel.first_column - first}));
  };
  // Open columns go a vector at a time, so that they can be transposed in
  // squares also where they do not fill a panel.
  const int64_t piece =
      columns.is_number() ? width : std::min<int64_t>(heads_.lanes, width);
  const auto stage_panel = [&](const Index& number) {
    const Panel panel = PanelOf(matrix, number);
    indexer_.For(0, CeilDiv(Min(columns, width), piece), [&](const Index& i) {
      const Index wanted =
          panel.first_column + indexer_.Min(i * piece, width - piece);
      stage(panel,
            indexer_.Min(wanted, columns - piece).Within(0, columns - piece),
            piece);
    });
  };
  indexer_.IfLess(
      columns, piece,
      [&] { stage(PanelOf(matrix, 0), 0, Min(columns, piece - 1)); },
      [&] { indexer_.For(0, CeilDiv(columns, width), stage_panel); });
}

// The spare rows of a tile repeat the last query.
void Panels::StageQueries(const Tile& tile) {
  const prim::Id id = heads_.graph[heads_.scores.id].operands[0];
  const Dim& depth = heads_.scores.work.depth;
  if (IsAtLeast(heads_.lines(), tile.rows)) {
    return heads_.StageMatrix(id, tile.head, {tile.first_row, 0},
                              {tile.rows, depth}, heads_.queries);
  }
  indexer_.For(0, tile.rows, [&](const Index& row) {
    heads_.StageMatrix(
        id, tile.head,
        {indexer_.Min(tile.first_row + row, heads_.lines() - 1), 0}, {1, depth},
        heads_.queries.At({row * -1, 0}));
  });
}

// The depth starts at a multiple of the lanes.
Values Panels::Sum(const RegisterTile& registers, Memory& rows, Memory& panel,
                   const Range& depth) {
  const auto add = [&](const Index& from, const Dim& count,
                       const Values& sums) {
    return registers.Accumulate(
        indexer_, sums, count,
        {[&](int row, const Index& k) { return rows.Load({row, from + k}); },
         [&](const Index& k, const Index& column) {
           return panel.Load({from + k, column});
         },
         [](const Index& /*k*/, int64_t /*count*/) {}});
  };
  const Values zeros = registers.Zeros(heads_.evaluator.emitter());
  if (depth.first == 0 && depth.end.terms().empty())
    return add(0, depth.end.constant(), zeros);
  constexpr int kTurn = 4;
  const Index turns = indexer_.Div(depth.end, kTurn);
  const Values most =
      indexer_.For(indexer_.Div(depth.first, kTurn), turns, zeros,
                   [&](const Index& i, const Values& sums) {
                     return add(i * kTurn, kTurn, sums);
                   });
  return indexer_.For(
      turns * kTurn, depth.end, most,
      [&](const Index& k, const Values& sums) { return add(k, 1, sums); });
}

void Panels::Multiply(const Tile& tile, Memory& rows, const Matrix& matrix,
                      const Range& depth, const Range& columns,
                      Heads::Finisher finish) {
  const RegisterTile registers{tile.rows,
                               Index::Vectors(matrix.width, heads_.lanes)};
  indexer_.For(indexer_.Div(columns.first, matrix.width),
               indexer_.Div(columns.end + (matrix.width - 1), matrix.width),
               [&](const Index& number) {
                 Panel panel = PanelOf(matrix, number);
                 heads_.Finish(registers, panel.first_column,
                               Sum(registers, rows, panel.memory, depth),
                               finish);
               });
}

void Panels::Score(const Tile& tile, Heads::Finisher finish) {
  StageQueries(tile);
  Multiply(tile, heads_.queries, keys_, {0, heads_.scores.work.depth},
           {tile.first_vector * heads_.lanes, tile.end_key}, finish);
}

void Panels::Weigh(const Tile& tile, Heads::Finisher finish) {
  Multiply(tile, heads_.weights, values_,
           {tile.first_vector * heads_.lanes, tile.end_key},
           {0, heads_.attention.work.columns}, finish);
}

}  // namespace weldnn::codegen::attention
