// Matmul and direct convolution, in register tiles.
//
// The rows of a tile are rows of a matmul or pixels of a conv. They run on
// across the ends of an image's lines, so a 7×7 map wastes no more than a large
// one. The last tile of a band steps back to end with it, and stores some rows
// again with the same bits; one copy of the code then serves all tiles. An open
// count of rows may be less than one tile, so there the spare rows repeat the
// last one instead.
//
// With integers or bfloat16, a step along the depth takes a word of them.
//
// This file has the loops over tasks, tiles and panels. A tile's sums come from
// conv.h or matmul.h, and go to results.h.

#include <optional>

#include "base/arithmetic.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/strips.h"
#include "codegen/kernels/tiled/conv.h"
#include "codegen/kernels/tiled/layer.h"
#include "codegen/kernels/tiled/matmul.h"
#include "codegen/kernels/tiled/narrow_weights.h"
#include "codegen/kernels/tiled/results.h"

namespace weldnn::codegen {
namespace tiled {
namespace {

class TiledEmitter {
 public:
  explicit TiledEmitter(Evaluator& evaluator)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        layer_(evaluator),
        tiling_(layer_.tiling),
        work_(layer_.work),
        group_panels_(CeilDiv(work_.columns, tiling_.panel)) {
    if (layer_.parts != 1) waiting_.emplace(layer_);
  }

  void Emit() {
    const Dim panels = work_.groups * group_panels_;
    const Dims grid = {work_.batches, CeilDiv(work_.lines, tiling_.band_lines),
                       work_.phases, CeilDiv(panels, tiling_.block_panels)};
    const auto [begin, end] = evaluator_.Tasks();
    indexer_.For(begin, end, [&](const Index& task) {
      const Position at = indexer_.Locate(task, grid);
      const Index first_line = at[1] * tiling_.band_lines;
      Band band{.batch = at[0],
                .first_row = first_line * work_.line_rows,
                .end_row =
                    indexer_.Min(first_line + tiling_.band_lines, work_.lines) *
                    work_.line_rows};
      if (tiling_.staged)
        layer_.Stage(
            task, grid[2] * grid[3], at[0],
            indexer_.Min(first_line, work_.lines - tiling_.band_lines));
      if (layer_.conv != nullptr) {
        const auto [y, x] =
            indexer_.DivMod(at[2], layer_.conv->window[1].phase_count());
        band.phases.emplace_back(indexer_, layer_.conv->window[0], y);
        band.phases.emplace_back(indexer_, layer_.conv->window[1], x);
      }
      band.first_panel = at[3] * tiling_.block_panels;
      band.end_panel =
          indexer_.Min(band.first_panel + tiling_.block_panels, panels);
      indexer_.For(0, layer_.parts, [&](const Index& part) {
        band.part = part;
        EmitBlock(band);
      });
    });
  }

 private:
  void EmitBlock(const Band& band) {
    const auto tiles = [&] { EmitTiles(band); };
    const int few = tiling_.few_rows;
    if (few == 0) return tiles();
    const auto low_tile = [&] {
      Rows rows = {.is_all = true};
      for (int row = 0; row < few; ++row)
        rows.places.emplace_back(
            row == 0 ? 0 : indexer_.Min(row, work_.rows() - 1), 0);
      indexer_.For(band.first_panel, band.end_panel,
                   [&](const Index& panel) { EmitPanel(band, rows, panel); });
    };
    indexer_.IfLess(work_.rows(), few + 1, low_tile, tiles);
  }

  void EmitTiles(const Band& band) {
    const Index tiles = indexer_.Div(
        band.end_row - band.first_row + (tiling_.rows - 1), tiling_.rows);
    if (tiling_.rows_outermost) {
      indexer_.For(0, tiles, [&](const Index& number) {
        const Rows rows = RowsOf(band, number);
        indexer_.For(band.first_panel, band.end_panel,
                     [&](const Index& panel) { EmitPanel(band, rows, panel); });
      });
    } else {
      indexer_.For(band.first_panel, band.end_panel, [&](const Index& panel) {
        if (tiling_.staged_weights) {
          StagePanel(evaluator_, layer_.weights,
                     layer_.conv != nullptr
                         ? Position{panel}
                         : layer_.InBatch(band.batch, {panel}));
        }
        indexer_.For(0, tiles, [&](const Index& number) {
          EmitPanel(band, RowsOf(band, number), panel);
        });
      });
    }
  }

  Rows RowsOf(const Band& band, const Index& number) {
    const Dim all = work_.rows();
    const Index wanted = band.first_row + number * tiling_.rows;
    const Index first = all.is_number() ? StepBack(band, wanted) : wanted;
    Rows rows{.number = number, .is_all = all == 1};
    for (int row = 0; row < tiling_.rows; ++row) {
      const Index step = all.is_number() || row == 0
                             ? row
                             : indexer_.Min(band.end_row - 1 - first, row);
      rows.places.push_back(
          indexer_.DivMod((first + step).Within(0, all - 1), work_.line_rows));
    }
    return rows;
  }

  // Where a tile starts so as not to leave its band.
  Index StepBack(const Band& band, const Index& wanted) {
    const auto overhang = [&](const Dim& lines) {
      return RoundUp(lines * work_.line_rows, tiling_.rows) -
             lines * work_.line_rows;
    };
    const Dim most = Max(overhang(tiling_.band_lines),
                         overhang(Mod(work_.lines, tiling_.band_lines)));
    const Index back =
        most == 0
            ? 0
            : indexer_.Clamp(wanted + tiling_.rows - band.end_row, 0, most);
    return (wanted - back).Within(0, work_.rows() - tiling_.rows);
  }

  // The columns of a tile.
  struct Columns {
    Index group;
    Index number;  // Of the panel in its group.
    Index first;   // In that panel.
    int64_t width;
    std::optional<Dim> count;  // Of those that are wanted, if that is open.
  };

  void EmitPanel(const Band& band, const Rows& rows, const Index& panel) {
    const auto [group, number] = indexer_.DivMod(panel, group_panels_);
    const Dim whole = FloorDiv(work_.columns, tiling_.panel);
    indexer_.IfLess(
        number, whole,
        [&] {
          EmitTile(band, rows,
                   {group, number.Within(0, whole - 1), 0, tiling_.panel});
        },
        [&] { EmitLastPanel(band, rows, {group, whole}); });
  }

  // What whole panels leave. An open count of packed columns takes a whole
  // panel. Others go a vector at a time, and the last one steps back.
  void EmitLastPanel(const Band& band, const Rows& rows, Columns columns) {
    const Dim rest = Mod(work_.columns, tiling_.panel);
    const auto tile = [&](const Index& first, int64_t width) {
      columns.first = first;
      columns.width = width;
      EmitTile(band, rows, columns);
    };
    if (rest.is_number()) return tile(0, rest.number());
    if (work_.packed) {
      columns.count = rest;
      return tile(0, tiling_.panel);
    }
    CoverByVectors(evaluator_, rest, work_.columns, tile);
  }

  void EmitTile(const Band& band, const Rows& rows, const Columns& place) {
    const int lanes = evaluator_.lanes();
    const auto& [group, number, first, width, count] = place;
    // Packed weights are filled up, so that even a narrow tile loads whole
    // vectors.
    RegisterTile registers{
        static_cast<int>(rows.places.size()),
        Index::Vectors(work_.packed ? RoundUp(width, lanes) : width, lanes)};
    registers.factors = work_.factors;
    for (Index& column : registers.columns) column = first + column;
    if (work_.packed && !evaluator_.IsInMemory(layer_.weights))
      registers.unroll = kWordSteps;
    const Tile tile{band, rows, group, group * group_panels_ + number,
                    registers};
    const Results results(
        layer_, tile, group * work_.columns + number * tiling_.panel + first);

    const Dim last_part = layer_.parts - 1;
    indexer_.IfLess(last_part - 1, band.part, [&] { results.Prefetch(width); });
    const Values sums =
        layer_.conv != nullptr
            ? Convolve(layer_, tile)
            : Multiply(layer_, tile, waiting_ ? &*waiting_ : nullptr);
    if (count) return results.StoreOpen(sums, *count);
    indexer_.IfLess(
        band.part, last_part, [&] { waiting_.value().Store(tile, sums); },
        [&] { results.Store(sums, width); });
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  Layer layer_;
  const prim::Tiling& tiling_;
  const prim::Contraction& work_;
  const Dim group_panels_;
  std::optional<WaitingSums> waiting_;
};

}  // namespace
}  // namespace tiled

void EmitTiled(Evaluator& evaluator) { tiled::TiledEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
