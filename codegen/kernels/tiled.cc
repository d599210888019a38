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

#include <algorithm>
#include <optional>

#include "base/arithmetic.h"
#include "codegen/evaluation/probe.h"
#include "codegen/evaluation/walk.h"
#include "codegen/kernels/blocks.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/narrow_weights.h"
#include "codegen/kernels/register_tile.h"
#include "codegen/kernels/sliding.h"
#include "graph/prim/contraction.h"
#include "graph/prim/views.h"

namespace weldnn::codegen {
namespace {

class TiledEmitter {
 public:
  explicit TiledEmitter(Evaluator& evaluator)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        graph_(evaluator.graph()),
        node_(graph_[AnchorOf(graph_)]),
        conv_(node_.As<prim::Conv>()),
        input_(node_.operands[0]),
        weights_(node_.operands[1]),
        tiling_(evaluator.schedule().tiling),
        work_(prim::ContractionOf(graph_, node_)),
        per_word_(work_.factors.per_word()),
        group_panels_(CeilDiv(work_.columns, tiling_.panel)),
        parts_(tiling_.part_depth > 0 ? CeilDiv(work_.depth, tiling_.part_depth)
                                      : 1) {}

  void Emit() {
    const Dim panels = work_.groups * group_panels_;
    const Dims grid = {work_.batches, CeilDiv(work_.lines, tiling_.band_lines),
                       work_.phases, CeilDiv(panels, tiling_.block_panels)};
    if (parts_ != 1) {
      waiting_ = evaluator_.AllocateScratch(
          node_.type.data_type,
          {UpperBound(tiling_.block_panels),
           CeilDiv(UpperBound(tiling_.band_lines), tiling_.rows), tiling_.rows,
           tiling_.panel});
    }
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
        Stage(task, grid[2] * grid[3], at[0],
              indexer_.Min(first_line, work_.lines - tiling_.band_lines));
      if (conv_ != nullptr) {
        const auto [y, x] =
            indexer_.DivMod(at[2], conv_->window[1].phase_count());
        band.phases.emplace_back(indexer_, conv_->window[0], y);
        band.phases.emplace_back(indexer_, conv_->window[1], x);
      }
      band.first_panel = at[3] * tiling_.block_panels;
      band.end_panel =
          indexer_.Min(band.first_panel + tiling_.block_panels, panels);
      indexer_.For(0, parts_, [&](const Index& part) {
        band.part = part;
        EmitBlock(band);
      });
    });
  }

 private:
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

  // The leading axes of a matmul's tensors, followed by `rest`.
  Position InBatch(const Index& batch, const Position& rest) {
    Position position = indexer_.Locate(
        batch, Dims(node_.shape().begin(), node_.shape().end() - 2));
    position.insert(position.end(), rest.begin(), rest.end());
    return position;
  }

  // Computes the part of the input that a band reads into scratch: its padding,
  // any work ahead of the contraction, and a layout that suits the tiles.
  void Stage(const Index& task, const Dim& band_tasks, const Index& batch,
             const Index& first_line) {
    const Dims box = prim::InputBox(graph_, node_, tiling_.band_lines);
    const Position origin =
        conv_ != nullptr
            ? Position{batch, first_line * conv_->window[0].stride, 0, 0}
            : InBatch(batch, {first_line, 0});
    Dims spaced = box;
    // Rows a multiple of 1 KiB apart would crowd into a few cache sets.
    if (CommonFactor(box.back()) % (256 * per_word_) == 0)
      spaced.back() += kLine * per_word_;
    Dims strides = StridesOf(spaced);
    // Tiles read the input by scalars, so a few planes can stay planes.
    const prim::Id source =
        graph_[input_].Is<prim::Pad>() ? graph_[input_].operands[0] : input_;
    if (conv_ != nullptr && per_word_ == 1 &&
        box[3].number() < evaluator_.lanes() &&
        !HasContiguousRows(graph_, source)) {
      strides = {0, box[2], 1, box[1] * box[2]};
    }
    Memory memory =
        evaluator_.AllocateScratch(work_.factors.input, box, strides)
            .At(origin);
    evaluator_.IfStartsBand(task, band_tasks, [&] {
      StageBox(evaluator_, input_, origin, box, memory);
    });
    staged_ = memory;
  }

  // In both of these, the last index counts words.
  Value Input(const Position& position) {
    if (per_word_ > 1) return Words(input_, position, staged_);
    return staged_ ? staged_->Load(position)
                   : evaluator_.Evaluate(input_, position);
  }
  Value Weights(const Position& position) {
    return per_word_ > 1 ? Words(weights_, position, std::nullopt)
                         : evaluator_.Evaluate(weights_, position);
  }

  Value Words(prim::Id id, Position position, std::optional<Memory> staged) {
    position.back() = position.back() * per_word_;
    if (staged) return staged->LoadWords(staged->OffsetOf(position));
    std::vector<Access> loads;
    Probe(evaluator_, id, position, loads);
    return loads.front().memory->LoadWords(loads.front().offset);
  }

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
          StagePanel(evaluator_, weights_,
                     conv_ != nullptr ? Position{panel}
                                      : InBatch(band.batch, {panel}));
        }
        indexer_.For(0, tiles, [&](const Index& number) {
          EmitPanel(band, RowsOf(band, number), panel);
        });
      });
    }
  }

  struct Rows {
    Index number;                                 // Of the tile in its band.
    std::vector<std::pair<Index, Index>> places;  // Line, and row in the line.
    bool is_all = false;  // Whether the result has no others.

    bool is_only() const { return is_all && places.size() == 1; }
  };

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
    CoverByVectors(rest, work_.columns,
                   [&](const Index& first, int width) { tile(first, width); });
  }

  // The last `count` columns, of so many that a vector may `reach` back over.
  void CoverByVectors(
      const Dim& count, const Dim& reach,
      absl::FunctionRef<void(const Index& first, int width)> visit) {
    const int lanes = evaluator_.lanes();
    indexer_.IfLess(
        reach, lanes,
        [&] { indexer_.For(0, count, [&](const Index& i) { visit(i, 1); }); },
        [&] {
          indexer_.For(0, CeilDiv(count, lanes), [&](const Index& v) {
            visit(indexer_.Min(v * lanes, count - lanes), lanes);
          });
        });
  }

  void EmitTile(const Band& band, const Rows& rows, const Columns& place) {
    const int lanes = evaluator_.lanes();
    const auto& [group, number, first, width, count] = place;
    // Packed weights are filled up, so that even a narrow tile loads whole
    // vectors.
    RegisterTile tile{
        static_cast<int>(rows.places.size()),
        Index::Vectors(work_.packed ? RoundUp(width, lanes) : width, lanes)};
    tile.factors = work_.factors;
    for (Index& column : tile.columns) column = first + column;
    if (work_.packed && !evaluator_.IsInMemory(weights_))
      tile.unroll = kWordSteps;
    const Index panel = group * group_panels_ + number;
    const std::vector<Index> columns = Index::Vectors(width, lanes);
    const auto result = [&](int row, const Index& within) {
      const auto& [line, x] = rows.places[row];
      const Index column =
          group * work_.columns + number * tiling_.panel + first + within;
      return conv_ != nullptr
                 ? Position{band.batch, band.phases[0].Result(line),
                            band.phases[1].Result(x), column}
                 : InBatch(band.batch, {line, column});
    };

    const Dim last_part = parts_ - 1;
    indexer_.IfLess(last_part - 1, band.part,
                    [&] { PrefetchEpilogue(tile.rows, width, result); });
    const Values sums = conv_ != nullptr
                            ? Convolve(band, rows, tile, group, panel)
                            : Multiply(band, rows, tile, panel);
    if (count) return StoreFirstColumns(tile, sums, *count, result);
    const auto pause = [&] {
      for (size_t i = 0; i < sums.size(); ++i)
        waiting_.value().Store(Waiting(band, rows, panel, tile, i), sums[i]);
    };
    indexer_.IfLess(band.part, last_part, pause, [&] {
      evaluator_.Unroll(sums.size(), [&](size_t i) {
        const Index& column = columns[i % columns.size()];
        StoreInside(result(static_cast<int>(i / columns.size()), column),
                    Narrow(sums[i], column.lanes()));
      });
    });
  }

  void StoreFirstColumns(
      const RegisterTile& tile, const Values& sums, const Dim& count,
      absl::FunctionRef<Position(int row, const Index& column)> result) {
    Memory held = evaluator_.AllocateScratch(node_.type.data_type,
                                             {tile.rows, tiling_.panel});
    auto sum = sums.begin();
    for (int row = 0; row < tile.rows; ++row) {
      for (const Index& column : tile.columns)
        held.Store({row, column}, *sum++);
    }
    CoverByVectors(count, count, [&](const Index& first, int width) {
      const Index column = first + Index::Lanes(width);
      for (int row = 0; row < tile.rows; ++row)
        StoreInside(result(row, column), held.Load({row, column}));
    });
  }

  // The lines of a residual and of the result can arrive while a tile is
  // summed. What all rows share, such as a bias, is near already.
  void PrefetchEpilogue(
      int rows, int64_t width,
      absl::FunctionRef<Position(int row, const Index& column)> result) {
    if (rows == 1 || Hint(node_.type.byte_size()) <
                         evaluator_.emitter().target().l2_bytes / 2)
      return;
    const std::vector<Access> first = ProbeOutputs(evaluator_, result(0, 0));
    const std::vector<Access> second = ProbeOutputs(evaluator_, result(1, 0));
    const auto is_shared = [&](const Access& access) {
      const auto same = [&](const Access& other) {
        return other.memory == access.memory && other.offset == access.offset;
      };
      return std::ranges::any_of(first, same) &&
             std::ranges::any_of(second, same);
    };
    for (int row = 0; row < rows; ++row) {
      for (const Access& access : ProbeOutputs(evaluator_, result(row, 0))) {
        if ((access.kind != Access::Kind::kLoad &&
             access.kind != Access::Kind::kStore) ||
            is_shared(access))
          continue;
        for (int64_t column = 0; column < width; column += kLine)
          access.memory->Prefetch(access.offset + column);
      }
    }
  }

  static Value Narrow(Value x, int lanes) {
    return x.lanes() == lanes
               ? x
               : Shuffle(x, x,
                         lanes == 1 ? std::vector<int64_t>{0}
                                    : Index::Lanes(lanes).offsets().numbers());
  }

  // The last windows of some phases lie beyond the result.
  void StoreInside(Position position, Value sum, int axis = 1) {
    if (work_.phases == 1 || axis == 3)
      return evaluator_.StoreOutputs(position, sum);
    const Dim& extent = node_.shape()[axis];
    indexer_.IfLess(position[axis], extent, [&] {
      position[axis] = position[axis].Within(0, extent - 1);
      StoreInside(position, sum, axis + 1);
    });
  }

  // For the words [k, k + count) of each column of the panel at `first`.
  void Prefetch(const Position& first, const Rows& rows, const Index& k,
                int64_t count) {
    if (!work_.packed || tiling_.rows_outermost ||
        !graph_[weights_].Is<prim::Input>())
      return;
    const Dim passes =
        CeilDiv(tiling_.band_lines * work_.line_rows, tiling_.rows);
    Memory& weights = evaluator_.MemoryOf(weights_);
    const prim::Node& packed = graph_[weights_];
    const Dim depth =
        Product(Dims(packed.shape().begin() +
                         (conv_ != nullptr ? 1 : packed.type.rank() - 2),
                     packed.shape().end() - 1));
    if (passes == 1 || rows.is_all) return;
    WeightPrefetch{tiling_.panel, FloorDiv(depth, parts_),
                   depth * tiling_.panel, passes,
                   prim::PerWord(packed.type.data_type)}
        .Emit(weights, weights.OffsetOf(first), rows.number, k, count);
  }

  // Where a tile's sum `i` waits for the next part of the depth.
  Position Waiting(const Band& band, const Rows& rows, const Index& panel,
                   const RegisterTile& tile, size_t i) const {
    const size_t vectors = tile.columns.size();
    return {panel - band.first_panel, rows.number,
            static_cast<int64_t>(i / vectors), tile.columns[i % vectors]};
  }

  Values Multiply(const Band& band, const Rows& rows, const RegisterTile& tile,
                  const Index& panel) {
    const Dim depth = parts_ == 1 ? work_.depth : tiling_.part_depth;
    const auto step_of = [&](const Index& k) {
      return (band.part * depth + k).Within(0, work_.depth - 1);
    };
    const auto input = [&](int row, const Index& k) {
      return Input(InBatch(band.batch, {rows.places[row].first, step_of(k)}));
    };
    if (work_.block_steps > 0) {
      std::vector<Index> lines;
      for (const auto& [line, place] : rows.places) lines.push_back(line);
      return MultiplyBlocks(
          evaluator_, tile,
          {lines, panel, input, [&](const Index& word, int64_t count) {
             Prefetch({panel, 0, 0}, rows, word, count);
           }});
    }
    if (rows.is_only() && work_.packed &&
        HasScaledWords(evaluator_, weights_)) {
      return MultiplyScaledWords(evaluator_, weights_,
                                 InBatch(band.batch, {panel}), tile,
                                 [&](const Index& k) { return input(0, k); });
    }
    const auto weight = [&](const Index& step, const Index& column) {
      const Index k = step_of(step);
      return InBatch(band.batch,
                     work_.packed
                         ? Position{panel, k, column}
                         : Position{k, panel * tiling_.panel + column});
    };
    Values sums = tile.Zeros(evaluator_.emitter());
    if (waiting_) {
      sums = evaluator_.emitter().If(
          Equal(indexer_.Emit(band.part), 0), [&] { return sums; },
          [&] {
            Values earlier;
            for (size_t i = 0; i < sums.size(); ++i)
              earlier.push_back(
                  waiting_->Load(Waiting(band, rows, panel, tile, i)));
            return earlier;
          });
    }
    const auto add = [&](const Dim& steps) {
      return tile.Accumulate(indexer_, sums, steps,
                             {input,
                              [&](const Index& k, const Index& column) {
                                return Weights(weight(k, column));
                              },
                              [&](const Index& k, int64_t count) {
                                Prefetch(weight(0, 0), rows, k, count);
                              }});
    };
    const Dim last = work_.depth - (parts_ - 1) * depth;
    if (last == depth) return add(depth);
    return evaluator_.emitter().If(
        indexer_.Emit(band.part) < indexer_.Emit(parts_ - 1),
        [&] { return add(depth); }, [&] { return add(last); });
  }

  // The taps along an axis that bring any of the tile's windows an element that
  // is not padding. It says all where the others are too few to look for.
  std::pair<Index, Index> LiveTaps(const Rows& rows, const Phase& phase,
                                   int axis) {
    constexpr int64_t kMostPerBorder = 10;
    constexpr int64_t kFewestChannels = 16;
    const auto [before, after] = conv_->zeros[axis - 1];
    const Dims& input = graph_[input_].shape();
    const Dim extent = input[axis] - before - after;
    if (before < (axis == 1 ? 1 : tiling_.rows) ||
        Hint(extent) > kMostPerBorder * before ||
        input[3].number() / work_.groups < kFewestChannels)
      return {0, phase.taps};
    auto [first, last] =
        std::pair(rows.places.front().first, rows.places.back().first);
    if (axis == 2) {
      const Value one_line = Equal(indexer_.Emit(first), indexer_.Emit(last));
      const auto place = [&](const Index& own, const Dim& otherwise) {
        return indexer_.Of(
            Select(one_line, indexer_.Emit(own), indexer_.Emit(otherwise)), 0,
            work_.line_rows - 1);
      };
      first = place(rows.places.front().second, 0);
      last = place(rows.places.back().second, work_.line_rows - 1);
    }
    return {phase.FirstTapFrom(last, before),
            phase.EndTapBefore(first, before + extent)};
  }

  Values Convolve(const Band& band, const Rows& rows, const RegisterTile& tile,
                  const Index& group, const Index& panel) {
    const Phase& y = band.phases[0];
    const Phase& x = band.phases[1];
    const int64_t channels =
        graph_[input_].shape()[3].number() / work_.groups / per_word_;
    const auto tap = [&](const Index& tap_y, const Index& tap_x,
                         const Values& sums) {
      const Index first_k = (y.FilterTap(tap_y) * graph_[weights_].shape()[2] +
                             x.FilterTap(tap_x)) *
                            channels;
      return tile.Accumulate(
          indexer_, sums, channels,
          {[&](int row, const Index& k) {
             const auto& [line, place] = rows.places[row];
             return Input({band.batch, y.Source(line, tap_y),
                           x.Source(place, tap_x), group * channels + k});
           },
           [&](const Index& k, const Index& column) {
             return Weights(
                 {panel, y.FilterTap(tap_y), x.FilterTap(tap_x), k, column});
           },
           [&](const Index& k, int64_t count) {
             Prefetch({panel, 0, 0, 0, 0}, rows, first_k + k, count);
           }});
    };
    const auto [top, bottom] = LiveTaps(rows, y, 1);
    const auto [left, right] = LiveTaps(rows, x, 2);
    return indexer_.For(
        top, bottom, tile.Zeros(evaluator_.emitter()),
        [&](const Index& tap_y, Values sums) {
          // With few channels a loop over the taps would be mostly overhead.
          constexpr int64_t kMaxUnrolledSteps = 12;
          const std::optional<int64_t> taps = right.AsConstant();
          if (!taps || left != 0 || *taps * channels > kMaxUnrolledSteps) {
            return indexer_.For(left, right, sums,
                                [&](const Index& tap_x, const Values& running) {
                                  return tap(tap_y, tap_x, running);
                                });
          }
          for (int64_t tap_x = 0; tap_x < *taps; ++tap_x)
            sums = tap(tap_y, tap_x, sums);
          return sums;
        });
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Graph& graph_;
  const prim::Node& node_;
  const prim::Conv* conv_;
  const prim::Id input_;
  const prim::Id weights_;
  const prim::Tiling& tiling_;
  const prim::Contraction work_;
  const int64_t per_word_;
  const Dim group_panels_;
  const Dim parts_;  // Of the depth.
  std::optional<Memory> staged_;
  std::optional<Memory> waiting_;
};

}  // namespace

void EmitTiled(Evaluator& evaluator) { TiledEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
