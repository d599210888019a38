// Attention: scores, softmax and weighted values, for one register tile of
// queries at a time. Only that tile's rows of the scores ever exist.
//
// The products come from panels.h, or for a few queries from in_place.h. A last
// tile steps back to end with its tensor, so one copy of the code serves all.

#include <algorithm>
#include <cstdint>
#include <limits>

#include "codegen/evaluation/elementwise.h"
#include "codegen/kernels/attention/heads.h"
#include "codegen/kernels/attention/in_place.h"
#include "codegen/kernels/attention/mask.h"
#include "codegen/kernels/attention/panels.h"
#include "codegen/kernels/kernels.h"
#include "graph/prim/views.h"

namespace weldnn::codegen {
namespace attention {
namespace {

using prim::Id;
using prim::Opcode;

constexpr double kLowest = std::numeric_limits<float>::lowest();

class TileEmitter {
 public:
  // With no `panels`, it reads in place.
  TileEmitter(Heads& heads, Panels* panels, const Tile& tile)
      : heads_(heads),
        evaluator_(heads.evaluator),
        indexer_(heads.indexer),
        weights_(heads.weights),
        lanes_(heads.lanes),
        node_(heads.graph[heads.attention.id]),
        options_(*node_.As<prim::Attention>()),
        scales_result_(SkipViews(heads.graph, node_.operands[0]) ==
                       heads.softmax),
        panels_(panels),
        tile_(tile) {
    if (scales_result_) tile_ = SkipHiddenKeys(heads, tile);
  }

  void EmitWhole() {
    Values factors = Exponentiate(ComputeScores());
    for (Value& factor : factors) factor = 1 / factor;
    if (!scales_result_) FinishWeights(factors);
    Weigh([&](int row, const Index& column, Value sum) {
      const Value factor = factors[row];
      if (scales_result_) sum = sum * factor;
      if (options_.zeroes_nan_rows) sum = Select(Equal(factor, factor), sum, 0);
      Store(row, column, sum);
    });
  }

  // Result number `part`, which is that of so many of the keys' `shares`.
  void EmitPart(const Index& part, int shares) {
    if (shares > 1) TakeShare(part, shares);
    Values shifts = ComputeScores();
    for (Value& shift : shifts) shift = Max(shift, kLowest);
    StoreTotals(part, Exponentiate(shifts), shifts);
    Weigh([&](int row, const Index& column, Value sum) {
      Store(row, StartOf(part) + column, sum);
    });
  }

  void EmitEmptyPart(const Index& part) {
    const Value zero = Constant(0);
    StoreTotals(part, Values(tile_.rows, zero),
                Values(tile_.rows, Constant(kLowest)));
    for (int row = 0; row < tile_.rows; ++row) {
      for (const Index& column : Index::Vectors(columns(), lanes_))
        Store(row, StartOf(part) + column, zero);
    }
  }

 private:
  int64_t columns() const { return heads_.attention.work.columns.number(); }
  Index StartOf(const Index& part) const {
    return part * (columns() + prim::Attention::kTotals);
  }
  Value Constant(double value) const {
    return evaluator_.emitter().Constant(Scalar::kF32, value);
  }
  Value MinusInfinity() const {
    return Constant(-std::numeric_limits<double>::infinity());
  }

  void Store(int row, const Index& column, Value value) {
    evaluator_.StoreOutputs(heads_.At(heads_.attention.id, tile_, row, column),
                            value);
  }

  void StoreTotals(const Index& part, const Values& sums,
                   const Values& shifts) {
    for (int row = 0; row < tile_.rows; ++row) {
      Store(row, StartOf(part) + columns(), sums[row]);
      Store(row, StartOf(part) + columns() + 1, shifts[row]);
    }
  }

  // A share that has no keys ends at 0.
  void TakeShare(const Index& share, int shares) {
    const Value each = indexer_.Emit(
        indexer_.Div((heads_.EndVector(tile_) - tile_.first_vector)
                             .Within(1, CeilDiv(heads_.keys(), lanes_)) +
                         (shares - 1),
                     shares));
    const Value first =
        indexer_.Emit(tile_.first_vector) + indexer_.Emit(share) * each;
    const Value end =
        Min((first + each) * lanes_, indexer_.Emit(tile_.end_key));
    const Value has_keys = first * lanes_ < end;
    tile_.first_vector = indexer_.Of(Select(has_keys, first, 0), 0,
                                     FloorDiv(heads_.keys() - 1, lanes_));
    tile_.end_key = indexer_.Of(Select(has_keys, end, 0), 0, heads_.keys());
  }

  // Whether the scores are finished not as they leave the registers, but on the
  // way to their maxima, a whole vector at a time. A panel may reach past the
  // tile's keys, and so past a mask.
  bool FinishesLate() const {
    return panels_ == nullptr || !tile_.end_key.AsConstant();
  }

  // Gets a vector of the weights in scratch, and the keys that they stand for.
  using KeysVisitor = absl::FunctionRef<Values(
      const Index& column, const Index& key, const Values& carried)>;

  // If it FinishesLate, the last vector is whole too, and its filler lanes
  // stand for the last key.
  Values ForEachKey(const Values& initial, KeysVisitor visit) {
    const Dim& keys = heads_.keys();
    const Dim whole = FloorDiv(keys, lanes_);
    const auto as_they_are = [&](const Index& column, const Values& values) {
      return visit(column, column, values);
    };
    Values carried = indexer_.For(
        tile_.first_vector, indexer_.Div(tile_.end_key, lanes_), initial,
        [&](const Index& v, const Values& values) {
          return as_they_are(
              v.Within(0, whole - 1) * lanes_ + Index::Lanes(lanes_), values);
        });
    if (!FinishesLate())
      return indexer_.ForTail(keys, lanes_, carried, as_they_are);
    if (Mod(keys, lanes_) == 0) return carried;
    const Index column = whole * lanes_ + Index::Lanes(lanes_);
    return evaluator_.emitter().If(
        indexer_.Emit(whole * lanes_) < indexer_.Emit(tile_.end_key),
        [&] { return visit(column, indexer_.Min(column, keys - 1), carried); },
        [&] { return carried; });
  }

  Values Identities(Opcode combine) {
    return Values(tile_.rows, EmitIdentity(evaluator_.emitter(), combine,
                                           DataType::kFloat32, lanes_));
  }

  // Reduces each row of the weights, as `element` gives them.
  Values ReduceRows(
      Opcode combine,
      absl::FunctionRef<Value(size_t row, const Position&)> element) {
    Values totals = indexer_.For(
        tile_.first_vector, heads_.EndVector(tile_), Identities(combine),
        [&](const Index& v, Values running) {
          evaluator_.Unroll(running.size(), [&](size_t row) {
            const Value x = element(row, {static_cast<int64_t>(row),
                                          v * lanes_ + Index::Lanes(lanes_)});
            // A NaN that the maximum misses still reaches the sum.
            running[row] = combine == Opcode::kMax ? Max(running[row], x)
                                                   : running[row] + x;
          });
          return running;
        });
    for (Value& total : totals) total = CombineLanes(combine, total);
    return totals;
  }

  // Does the work between the first matmul and the softmax.
  Value FinishScore(int row, const Index& key, Value sum) {
    const Id input = heads_.graph[heads_.softmax].operands[0];
    evaluator_.Bind(heads_.scores.id, sum);
    return evaluator_.Evaluate(input, heads_.At(input, tile_, row, key));
  }

  // Leaves the scores in the weights, with -infinity in the filler lanes, and
  // returns their maxima.
  Values ComputeScores() {
    if (FinishesLate()) return ComputeScoresLate();
    const Dim rest = Mod(heads_.keys(), lanes_);
    for (int row = 0; rest != 0 && row < tile_.rows; ++row)
      weights_.Store({row, heads_.keys() - rest + Index::Lanes(lanes_)},
                     MinusInfinity());
    panels_->Score(tile_, [&](int row, const Index& column, Value sum) {
      weights_.Store({row, column}, FinishScore(row, column, sum));
    });
    return ReduceRows(Opcode::kMax, [&](size_t /*row*/, const Position& at) {
      return weights_.Load(at);
    });
  }

  Values ComputeScoresLate() {
    if (panels_ != nullptr) {
      panels_->Score(tile_, [&](int row, const Index& column, Value sum) {
        weights_.Store({row, column}, sum);
      });
    } else {
      ScoreInPlace(heads_, tile_);
    }
    Values maxima = ForEachKey(
        Identities(Opcode::kMax),
        [&](const Index& column, const Index& key, Values running) {
          evaluator_.Unroll(running.size(), [&](size_t i) {
            const int row = static_cast<int>(i);
            Value x = FinishScore(row, key, weights_.Load({row, column}));
            if (key != column) {
              x = Select(indexer_.EmitLanes(column, Scalar::kI32) <
                             indexer_.EmitLanes(heads_.keys(), Scalar::kI32),
                         x, MinusInfinity());
            }
            weights_.Store({row, column}, x);
            running[i] = Max(running[i], x);
          });
          return running;
        });
    for (Value& maximum : maxima) maximum = CombineLanes(Opcode::kMax, maximum);
    return maxima;
  }

  // Leaves the exponentials in the weights, and returns their sums.
  Values Exponentiate(const Values& shifts) {
    return ReduceRows(Opcode::kAdd, [&](size_t row, const Position& at) {
      const Value exp =
          EmitElementwise(Opcode::kExp, {weights_.Load(at) - shifts[row]});
      weights_.Store(at, exp);
      return exp;
    });
  }

  // Finishes the softmax, and does the work between it and the second matmul.
  void FinishWeights(const Values& factors) {
    const Id id = node_.operands[0];
    ForEachKey({}, [&](const Index& column, const Index& key,
                       const Values& none) {
      for (int row = 0; row < tile_.rows; ++row) {
        evaluator_.Bind(heads_.softmax,
                        weights_.Load({row, column}) * factors[row]);
        weights_.Store({row, column},
                       evaluator_.Evaluate(id, heads_.At(id, tile_, row, key)));
      }
      return none;
    });
  }

  void Weigh(Heads::Finisher finish) {
    if (panels_ != nullptr) return panels_->Weigh(tile_, finish);
    WeighInPlace(heads_, tile_, finish);
  }

  Heads& heads_;
  Evaluator& evaluator_;
  Indexer& indexer_;
  Memory& weights_;
  const int lanes_;
  const prim::Node& node_;
  const prim::Attention& options_;
  // With nothing between the softmax and the product, that is less work.
  const bool scales_result_;
  Panels* const panels_;
  Tile tile_;
};

int PartsOf(const Heads& heads) {
  return heads.graph[heads.attention.id].As<prim::Attention>()->parts;
}

// Many queries make enough tasks by themselves, so one part takes all the keys.
void EmitForMany(Heads& heads) {
  Evaluator& evaluator = heads.evaluator;
  Indexer& indexer = heads.indexer;
  const prim::Tiling& tiling = evaluator.schedule().tiling;
  const Dim& lines = heads.lines();
  const int parts = PartsOf(heads);
  const Dim bands = Max(CeilDiv(lines, tiling.band_lines), std::max(parts, 1));
  const Dim tiles = FloorDiv(tiling.band_lines, tiling.rows);
  Panels panels(heads);
  panels.Clear();
  const auto [begin, end] = evaluator.Tasks();
  indexer.For(begin, end, [&](const Index& task) {
    const auto [head, band] = indexer.DivMod(task, bands);
    evaluator.IfStartsBand(task, bands, [&] { panels.Stage(head); });
    indexer.For(band * tiles,
                indexer.Min((band + 1) * tiles, CeilDiv(lines, tiling.rows)),
                [&](const Index& number) {
                  const Index first = indexer.Min(number * tiling.rows,
                                                  Max(lines - tiling.rows, 0));
                  TileEmitter tile(heads, &panels,
                                   {head, first, tiling.rows, 0, heads.keys()});
                  if (parts == 0) return tile.EmitWhole();
                  tile.EmitPart(0, 1);
                  indexer.For(1, parts, [&](const Index& part) {
                    tile.EmitEmptyPart(part);
                  });
                });
  });
}

void EmitForFew(Heads& heads, int rows) {
  Indexer& indexer = heads.indexer;
  const int parts = PartsOf(heads);
  const Dims grid = {heads.scores.work.batches, std::max(parts, 1)};
  const auto [begin, end] = heads.evaluator.Share(weldnn::Product(grid));
  indexer.For(begin, end, [&](const Index& unit) {
    const Position at =
        indexer.Locate(unit.Within(0, weldnn::Product(grid) - 1), grid);
    indexer.For(0, FloorDiv(heads.lines(), rows), [&](const Index& number) {
      TileEmitter tile(heads, nullptr,
                       {at[0], number * rows, rows, 0, heads.keys()});
      parts == 0 ? tile.EmitWhole() : tile.EmitPart(at[1], parts);
    });
  });
}

}  // namespace
}  // namespace attention

void EmitAttention(Evaluator& evaluator) {
  attention::Heads heads(evaluator);
  const int rows = RowsInPlace(heads);
  evaluator.indexer().IfLess(
      0, rows > 0 ? prim::FewQueriesMargin(heads.lines(), heads.keys()) : 0,
      [&] { attention::EmitForFew(heads, rows); },
      [&] { attention::EmitForMany(heads); });
}

}  // namespace weldnn::codegen
