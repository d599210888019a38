// 3×3 convolution by Winograd's minimal filtering, F(m×m, 3×3) for m = 2 and 4,
// and the same along one axis for 3×1 and 1×3.
//
// With d an input patch of side m + 2 and g the filter, an output tile is
// Aᵀ[(G g Gᵀ) ⊙ (Bᵀ d B)]A. The filter comes transformed. A task transforms a
// band of patches, and then for each panel does one small matmul for each of
// the (m + 2)² points and transforms the sums back, straight into the epilogue.
// The interpolation points are 0, ±1, ±2 (for m = 4) and ∞, as in
// passes/pack/winograd.cc.
//
// With integers m is 2, and the filter comes 4 times as large, so all is exact.

#include <optional>

#include "base/arithmetic.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/register_tile.h"
#include "graph/prim/contraction.h"

namespace weldnn::codegen {
namespace {

// Bᵀd
Values TransformInput(const Values& d) {
  if (d.size() == 1) return d;
  if (d.size() == 4)
    return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[3] - d[1]};
  const Value even1 = Fma(d[2], -4, d[4]);
  const Value odd1 = Fma(d[1], -4, d[3]);
  const Value even2 = d[4] - d[2];
  const Value odd2 = d[3] - d[1];
  return {Fma(d[0] - d[2], 4, even2),
          even1 + odd1,
          even1 - odd1,
          Fma(odd2, 2, even2),
          Fma(odd2, -2, even2),
          Fma(odd2, -4, d[5] - d[3])};
}

// Aᵀs
Values TransformOutput(const Values& s) {
  if (s.size() == 1) return s;
  const Value even1 = s[1] + s[2];
  const Value odd1 = s[1] - s[2];
  if (s.size() == 4) return {s[0] + even1, odd1 + s[3]};
  const Value even2 = s[3] + s[4];
  const Value odd2 = s[3] - s[4];
  return {s[0] + even1 + even2, Fma(odd2, 2, odd1), Fma(even2, 4, even1),
          Fma(odd2, 8, odd1 + s[5])};
}

class WinogradEmitter {
 public:
  explicit WinogradEmitter(Evaluator& evaluator)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        node_(evaluator.graph()[AnchorOf(evaluator.graph())]),
        tiling_(evaluator.schedule().tiling),
        work_(prim::ContractionOf(evaluator.graph(), node_)),
        depth_(work_.depth.number()),
        per_word_(work_.factors.per_word()),
        channels_(work_.groups * depth_ * per_word_),
        group_panels_(CeilDiv(work_.columns.number(), tiling_.panel)),
        down_(WinogradAxes(*node_.As<prim::Conv>())[0]),
        across_(WinogradAxes(*node_.As<prim::Conv>())[1]),
        patches_(AllocatePoints(work_.factors.input, BandRows(), channels_)),
        sums_(AllocatePoints(node_.type.data_type, BandRows(), tiling_.panel)),
        half_patch_(AllocatePoints(work_.factors.input, 1, channels_)),
        half_tile_(AllocatePoints(node_.type.data_type, 1, tiling_.panel)) {}

  void Emit() {
    const Dim panels = work_.groups * group_panels_;
    const Dim blocks = CeilDiv(panels, tiling_.block_panels);
    const auto [begin, end] = evaluator_.Tasks();
    indexer_.For(begin, end, [&](const Index& task) {
      const auto [band, block] = indexer_.DivMod(task, blocks);
      const Index first = band * tiling_.band_lines;
      const Index count = indexer_.Min(work_.lines - first, tiling_.band_lines);
      evaluator_.IfStartsBand(task, blocks, [&] {
        indexer_.For(0, count, [&](const Index& i) {
          TransformPatch(Corner(first + i), i);
        });
      });
      const Index first_panel = block * tiling_.block_panels;
      indexer_.For(first_panel,
                   indexer_.Min(first_panel + tiling_.block_panels, panels),
                   [&](const Index& panel) {
                     Multiply(panel, count);
                     indexer_.For(0, count, [&](const Index& i) {
                       FinishTile(Corner(first + i), i, panel);
                     });
                   });
    });
  }

 private:
  int64_t BandRows() const {
    return RoundUp(UpperBound(tiling_.band_lines), tiling_.rows);
  }

  // [side, side, rows, width]
  Memory AllocatePoints(DataType type, int64_t rows, int64_t width) {
    const int64_t per_word = prim::PerWord(type);
    int64_t row = width / per_word;
    if (row % 256 == 0) row += kLine;
    const Dim point = SpreadStride(rows * row) * per_word;
    return evaluator_.AllocateScratch(
        type, {down_.side, across_.side, rows, width},
        {across_.side * point, point, row * per_word, 1});
  }

  Value Load(Memory& memory, Position position) const {
    if (per_word_ == 1) return memory.Load(position);
    position.back() = position.back() * per_word_;
    return memory.LoadWords(memory.OffsetOf(position));
  }

  // Image, y and x of a tile's first pixel, which are those of its patch too.
  Position Corner(const Index& number) {
    const Dims& shape = node_.shape();
    const Position at =
        indexer_.Locate(number, {shape[0], CeilDiv(shape[1], down_.tile),
                                 CeilDiv(shape[2], across_.tile)});
    return {at[0], at[1] * down_.tile, at[2] * across_.tile};
  }

  static Values Gather(const prim::WinogradAxis& axis,
                       absl::FunctionRef<Value(int64_t)> element) {
    Values values;
    for (int64_t i = 0; i < axis.side; ++i) values.push_back(element(i));
    return values;
  }

  void TransformPatch(const Position& corner, const Index& row) {
    const int64_t lanes = evaluator_.lanes() * per_word_;
    const auto for_each_vector =
        [&](int64_t lines,
            absl::FunctionRef<void(const Index&, const Index&)> body) {
          indexer_.For(0, lines, [&](const Index& line) {
            indexer_.For(0, CeilDiv(channels_, lanes), [&](const Index& v) {
              body(line, indexer_.Min(v * lanes, channels_ - lanes) +
                             Index::Lanes(lanes));
            });
          });
        };
    const auto input = [&](const Index& y, const Index& x, const Index& c) {
      return evaluator_.Evaluate(node_.operands[0],
                                 {corner[0], corner[1] + y, corner[2] + x, c});
    };
    const bool is_column = across_.side == 1;
    for_each_vector(
        is_column ? 0 : down_.side, [&](const Index& y, const Index& c) {
          const Values half = TransformInput(
              Gather(across_, [&](int64_t x) { return input(y, x, c); }));
          for (int64_t x = 0; x < across_.side; ++x)
            half_patch_.Store({y, x, 0, c}, half[x]);
        });
    for_each_vector(across_.side, [&](const Index& x, const Index& c) {
      const Values whole = TransformInput(Gather(down_, [&](int64_t y) {
        return is_column ? input(y, x, c) : half_patch_.Load({y, x, 0, c});
      }));
      for (int64_t y = 0; y < down_.side; ++y)
        patches_.Store({y, x, row, c}, whole[y]);
    });
  }

  // Rows beyond `count` hold whatever they held, and their sums are never read.
  void Multiply(const Index& panel, const Index& count) {
    const RegisterTile tile{tiling_.rows,
                            Index::Vectors(tiling_.panel, evaluator_.lanes()),
                            std::nullopt, work_.factors};
    const WeightPrefetch prefetch{tiling_.panel, depth_, depth_ * tiling_.panel,
                                  CeilDiv(tiling_.band_lines, tiling_.rows),
                                  per_word_};
    Memory& weights = evaluator_.MemoryOf(node_.operands[1]);
    const Index first_k = indexer_.Div(panel, group_panels_) * depth_;
    indexer_.For(0, work_.points, [&](const Index& point) {
      const auto [y, x] = indexer_.DivMod(point, across_.side);
      indexer_.For(
          0, indexer_.Div(count + (tile.rows - 1), tile.rows),
          [&](const Index& pass) {
            const Values sums = tile.Accumulate(
                indexer_, tile.Zeros(evaluator_.emitter()), depth_,
                {[&](int row, const Index& k) {
                   return Load(patches_,
                               {y, x, pass * tile.rows + row, first_k + k});
                 },
                 [&](const Index& k, const Index& column) {
                   return Load(weights, {panel, y, x, k, column});
                 },
                 [&](const Index& k, int64_t steps) {
                   prefetch.Emit(weights, weights.OffsetOf({panel, y, x, 0, 0}),
                                 pass, k, steps);
                 }});
            auto sum = sums.begin();
            for (int row = 0; row < tile.rows; ++row) {
              for (const Index& column : tile.columns)
                sums_.Store({y, x, pass * tile.rows + row, column}, *sum++);
            }
          });
    });
  }

  void FinishTile(const Position& corner, const Index& row,
                  const Index& panel) {
    const int lanes = evaluator_.lanes();
    const Dims& shape = node_.shape();
    const std::vector<Index> columns = Index::Vectors(tiling_.panel, lanes);
    indexer_.For(0, across_.side, [&](const Index& x) {
      for (const Index& c : columns) {
        const Values half = TransformOutput(Gather(
            down_, [&](int64_t y) { return sums_.Load({y, x, row, c}); }));
        for (int64_t y = 0; y < down_.tile; ++y)
          half_tile_.Store({y, x, 0, c}, half[y]);
      }
    });
    const auto [group, number] = indexer_.DivMod(panel, group_panels_);
    const Index vectors = indexer_.Min(
        FloorDiv(work_.columns, lanes) - number * std::ssize(columns),
        std::ssize(columns));
    indexer_.For(
        0, indexer_.Min(shape[1] - corner[1], down_.tile), [&](const Index& y) {
          indexer_.For(0, vectors, [&](const Index& v) {
            const Index c = v * lanes + Index::Lanes(lanes);
            const Values pixels =
                TransformOutput(Gather(across_, [&](int64_t x) {
                  return half_tile_.Load({y, x, 0, c});
                }));
            for (int64_t x = 0; x < across_.tile; ++x) {
              indexer_.IfLess(corner[2] + x, shape[2], [&] {
                evaluator_.StoreOutputs(
                    Inside({corner[0], corner[1] + y, corner[2] + x,
                            group * work_.columns + number * tiling_.panel + c},
                           shape),
                    per_word_ > 1 ? pixels[x] >> 2 : pixels[x]);
              });
            }
          });
        });
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Node& node_;
  const prim::Tiling& tiling_;
  const prim::Contraction work_;
  const int64_t depth_;  // In words.
  const int64_t per_word_;
  const int64_t channels_;
  const int64_t group_panels_;
  const prim::WinogradAxis down_;
  const prim::WinogradAxis across_;
  Memory patches_;
  Memory sums_;
  // These are transformed along one axis.
  Memory half_patch_;
  Memory half_tile_;
};

}  // namespace

void EmitWinograd(Evaluator& evaluator) { WinogradEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
