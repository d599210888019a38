// Attention: scores, softmax and weighted values, for one register tile of
// queries at a time. Only that tile's rows of the scores ever exist.
//
// A task first stages its head's keys and values as panels. A last panel or
// tile steps back to end with its tensor, so one copy of the code serves all.
//
// Open sizes may be smaller than that. The spare rows of a tile then repeat the
// last query, and the spare columns of a panel hold zeros.

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "codegen/evaluation/elementwise.h"
#include "codegen/evaluation/walk.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/register_tile.h"
#include "graph/prim/contraction.h"
#include "graph/prim/views.h"

namespace weldnn::codegen {
namespace {

using prim::Id;
using prim::Opcode;

// A single row needs so many sums to keep two FMA units of latency four busy.
constexpr int64_t kSingleRowVectors = 8;

template <typename Primitive>
Id Find(const prim::Graph& graph) {
  Id id = 0;
  while (!graph[id].Is<Primitive>()) ++id;
  return id;
}

class AttentionEmitter {
 public:
  explicit AttentionEmitter(Evaluator& evaluator)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        graph_(evaluator.graph()),
        tiling_(evaluator.schedule().tiling),
        softmax_(Find<prim::Softmax>(graph_)),
        scores_(Plan(Find<prim::Scores>(graph_))),
        attention_(Plan(Find<prim::Attention>(graph_))),
        queries_(AllocateRows(scores_.work.depth)),
        weights_(AllocateRows(Max(keys(), scores_.width))) {}

  void Emit() {
    const Dim bands = CeilDiv(lines(), tiling_.band_lines);
    indexer_.IfLess(keys(), scores_.width, [&] { ClearPanel(scores_); });
    const auto [begin, end] = evaluator_.Tasks();
    indexer_.For(begin, end, [&](const Index& task) {
      const std::pair<Index, Index> place = indexer_.DivMod(task, bands);
      const Index& head = place.first;
      evaluator_.IfStartsBand(task, bands, [&] {
        StagePanels(scores_, head);
        StagePanels(attention_, head);
      });
      const auto band = [&] { EmitBand(head, place.second); };
      // A few queries over a long cache would leave most of a tile spare.
      if (lines().is_number() || lines() == keys()) return band();
      indexer_.IfLess(
          lines(), tiling_.rows / 2 + 1,
          [&] {
            indexer_.For(0, lines(),
                         [&](const Index& line) { EmitTile({head, line, 1}); });
          },
          band);
    });
  }

 private:
  // One of the two matmuls.
  struct Product {
    Id id;
    prim::Contraction work;
    int64_t width;  // Of a panel.
    Memory panels;  // Its second operand, as [panels·depth, width].
  };

  struct Tile {
    Index head;
    Index first_row;
    int rows;
  };

  const Dim& lines() const { return scores_.work.lines; }
  const Dim& keys() const { return scores_.work.columns; }

  Product Plan(Id id) {
    const prim::Contraction work = ContractionOf(graph_, graph_[id]);
    const int64_t width = std::min(tiling_.panel, UpperBound(work.columns));
    return {id, work, width,
            evaluator_.AllocateScratch(
                DataType::kFloat32,
                {CeilDiv(work.columns, width) * work.depth, width})};
  }

  Memory AllocateRows(const Dim& length) {
    const Dim padded = RoundUp(length, evaluator_.lanes());
    return evaluator_.AllocateScratch(
        DataType::kFloat32, {tiling_.rows, padded}, {SpreadStride(padded), 1});
  }

  // In any node of the chain, whose reshapes keep the order of the elements.
  Position At(Id id, const Tile& tile, int row, const Index& column) {
    const Dims& shape = graph_[id].shape();
    Position position = indexer_.Locate(
        tile.head * lines() + tile.first_row + Min(Dim(row), lines() - 1),
        Dims(shape.begin(), shape.end() - 1));
    position.push_back(column);
    return position;
  }

  // Computes a `box` of one head's matrix, from `corner` on, into `memory`.
  void StageMatrix(Id id, const Index& head, const Position& corner, Dims box,
                   const Memory& memory) {
    const Dims& shape = graph_[id].shape();
    Position origin =
        indexer_.Locate(head, Dims(shape.begin(), shape.end() - 2));
    box.insert(box.begin(), origin.size(), 1);
    origin.insert(origin.end(), corner.begin(), corner.end());
    Memory place = memory.WithRank(origin.size()).At(origin);
    StageBox(evaluator_, id, origin, box, place);
  }

  struct Panel {
    Index first_column;
    Memory memory;
  };

  Panel PanelOf(const Product& product, const Index& number) {
    const Dim last = Max(product.work.columns - product.width, 0);
    return {indexer_.Min(number * product.width, last),
            product.panels.At({number * -product.work.depth, 0})};
  }

  // What else the scratch holds might be subnormal, and slow to multiply.
  void ClearPanel(const Product& product) {
    Memory panel = PanelOf(product, 0).memory;
    indexer_.For(0, product.work.depth, [&](const Index& k) {
      for (const Index& column :
           Index::Vectors(product.width, evaluator_.lanes()))
        panel.Store({k, column},
                    evaluator_.emitter().Constant(Scalar::kF32, 0));
    });
  }

  void StagePanels(const Product& product, const Index& head) {
    const Dim& columns = product.work.columns;
    const auto stage = [&](const Panel& panel, const Index& first,
                           const Dim& count) {
      StageMatrix(graph_[product.id].operands[1], head, {0, first},
                  {product.work.depth, count},
                  panel.memory.At({0, panel.first_column - first}));
    };
    // Open columns go a vector at a time, so that they can be transposed in
    // squares also where they do not fill a panel.
    const int64_t piece =
        columns.is_number()
            ? product.width
            : std::min<int64_t>(evaluator_.lanes(), product.width);
    const auto stage_panel = [&](const Index& number) {
      const Panel panel = PanelOf(product, number);
      indexer_.For(
          0, CeilDiv(Min(columns, product.width), piece), [&](const Index& i) {
            stage(panel,
                  indexer_
                      .Min(panel.first_column +
                               indexer_.Min(i * piece, product.width - piece),
                           columns - piece)
                      .Within(0, columns - piece),
                  piece);
          });
    };
    indexer_.IfLess(
        columns, piece,
        [&] { stage(PanelOf(product, 0), 0, Min(columns, piece - 1)); },
        [&] { indexer_.For(0, CeilDiv(columns, product.width), stage_panel); });
  }

  void StageQueries(const Tile& tile) {
    const Id id = graph_[scores_.id].operands[0];
    const Dim& depth = scores_.work.depth;
    if (IsAtLeast(lines(), tile.rows)) {
      return StageMatrix(id, tile.head, {tile.first_row, 0}, {tile.rows, depth},
                         queries_);
    }
    indexer_.For(0, tile.rows, [&](const Index& row) {
      StageMatrix(id, tile.head,
                  {indexer_.Min(tile.first_row + row, lines() - 1), 0},
                  {1, depth}, queries_.At({row * -1, 0}));
    });
  }

  // Multiplies the tile's `rows` by the product's panels. A tile that is cut
  // down to one row takes several at once, and spare ones repeat the last.
  void Multiply(
      const Tile& tile, Memory& rows, const Product& product,
      absl::FunctionRef<void(int row, const Index& column, Value sum)> finish) {
    const int64_t width = product.width;
    const std::vector<Index> columns =
        Index::Vectors(width, evaluator_.lanes());
    const Dim count = CeilDiv(product.work.columns, width);
    const int64_t together =
        tile.rows == tiling_.rows
            ? 1
            : std::min(UpperBound(count),
                       kSingleRowVectors / std::ssize(columns));
    RegisterTile registers{tile.rows};
    if (together > 1) registers.unroll = 1;
    for (int64_t i = 0; i < together; ++i) {
      for (const Index& column : columns)
        registers.columns.push_back(i * width + column);
    }
    indexer_.For(0, CeilDiv(count, together), [&](const Index& turn) {
      std::vector<Panel> panels;
      for (int64_t i = 0; i < together; ++i)
        panels.push_back(
            PanelOf(product, indexer_.Min(turn * together + i, count - 1)));
      const Values sums = registers.Accumulate(
          indexer_, registers.Zeros(evaluator_.emitter()), product.work.depth,
          {[&](int row, const Index& k) { return rows.Load({row, k}); },
           [&](const Index& k, const Index& column) {
             const int64_t i = column.constant().number() / width;
             return panels[i].memory.Load({k, column - i * width});
           },
           [](const Index& /*k*/, int64_t /*count*/) {}});
      const size_t vectors = registers.columns.size();
      evaluator_.Unroll(sums.size(), [&](size_t i) {
        finish(static_cast<int>(i / vectors),
               panels[i % vectors / columns.size()].first_column +
                   columns[i % columns.size()],
               sums[i]);
      });
    });
  }

  Value MinusInfinity() {
    return evaluator_.emitter().Constant(
        Scalar::kF32, -std::numeric_limits<double>::infinity());
  }

  // Gets a vector of the weights in scratch, and the keys that they stand for.
  using KeysVisitor = absl::FunctionRef<Values(
      const Index& column, const Index& key, const Values& carried)>;

  // If the keys are open, the last vector is whole too, and its filler lanes
  // stand for the last key.
  Values ForEachKey(const Values& initial, KeysVisitor visit) {
    const int lanes = evaluator_.lanes();
    const Dim whole = FloorDiv(keys(), lanes);
    Values carried = indexer_.For(
        0, whole, initial, [&](const Index& v, const Values& values) {
          const Index column = v * lanes + Index::Lanes(lanes);
          return visit(column, column, values);
        });
    if (keys().is_number()) {
      return indexer_.ForTail(keys(), lanes, carried,
                              [&](const Index& column, const Values& values) {
                                return visit(column, column, values);
                              });
    }
    if (Mod(keys(), lanes) == 0) return carried;
    const Index column = whole * lanes + Index::Lanes(lanes);
    return evaluator_.emitter().If(
        NotEqual(indexer_.Emit(Mod(keys(), lanes)), 0),
        [&] {
          return visit(column, indexer_.Min(column, keys() - 1), carried);
        },
        [&] { return carried; });
  }

  Values Identities(const Tile& tile, Opcode combine) {
    return Values(tile.rows,
                  EmitIdentity(evaluator_.emitter(), combine,
                               DataType::kFloat32, evaluator_.lanes()));
  }

  // Reduces each row of the weights, as `element` gives them.
  Values ReduceRows(
      const Tile& tile, Opcode combine,
      absl::FunctionRef<Value(size_t row, const Position&)> element) {
    const int lanes = evaluator_.lanes();
    Values totals = indexer_.For(
        0, CeilDiv(keys(), lanes), Identities(tile, combine),
        [&](const Index& v, Values running) {
          evaluator_.Unroll(running.size(), [&](size_t row) {
            const Value x = element(row, {static_cast<int64_t>(row),
                                          v * lanes + Index::Lanes(lanes)});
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
  Value FinishScore(const Tile& tile, int row, const Index& key, Value sum) {
    const Id input = graph_[softmax_].operands[0];
    evaluator_.Bind(scores_.id, sum);
    return evaluator_.Evaluate(input, At(input, tile, row, key));
  }

  // Leaves the scores in the weights, with -infinity in the filler lanes, and
  // returns their maxima.
  Values ComputeScores(const Tile& tile) {
    StageQueries(tile);
    if (!keys().is_number()) return ComputeOpenScores(tile);
    const int lanes = evaluator_.lanes();
    for (int row = 0; Mod(keys(), lanes) != 0 && row < tile.rows; ++row) {
      weights_.Store({row, keys() - Mod(keys(), lanes) + Index::Lanes(lanes)},
                     MinusInfinity());
    }
    Multiply(
        tile, queries_, scores_, [&](int row, const Index& column, Value sum) {
          weights_.Store({row, column}, FinishScore(tile, row, column, sum));
        });
    return ReduceRows(
        tile, Opcode::kMax,
        [&](size_t /*row*/, const Position& at) { return weights_.Load(at); });
  }

  // A panel may reach past the keys, and so past a mask. So the scores are
  // finished not as they leave the registers, but on the way to their maxima.
  Values ComputeOpenScores(const Tile& tile) {
    Multiply(tile, queries_, scores_,
             [&](int row, const Index& column, Value sum) {
               weights_.Store({row, column}, sum);
             });
    Values maxima = ForEachKey(
        Identities(tile, Opcode::kMax),
        [&](const Index& column, const Index& key, Values running) {
          evaluator_.Unroll(running.size(), [&](size_t i) {
            const int row = static_cast<int>(i);
            Value x = FinishScore(tile, row, key, weights_.Load({row, column}));
            if (key != column) {
              x = Select(indexer_.EmitLanes(column, Scalar::kI32) <
                             indexer_.EmitLanes(keys(), Scalar::kI32),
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

  // Leaves the exponentials in the weights, and returns one over their sums.
  Values Exponentiate(const Tile& tile, const Values& maxima) {
    Values sums =
        ReduceRows(tile, Opcode::kAdd, [&](size_t row, const Position& at) {
          const Value exp =
              EmitElementwise(Opcode::kExp, {weights_.Load(at) - maxima[row]});
          weights_.Store(at, exp);
          return exp;
        });
    for (Value& sum : sums) sum = 1 / sum;
    return sums;
  }

  // Finishes the softmax, and does the work between it and the second matmul.
  void FinishWeights(Id id, const Tile& tile, const Values& factors) {
    ForEachKey({}, [&](const Index& column, const Index& key,
                       const Values& none) {
      for (int row = 0; row < tile.rows; ++row) {
        evaluator_.Bind(softmax_, weights_.Load({row, column}) * factors[row]);
        weights_.Store({row, column},
                       evaluator_.Evaluate(id, At(id, tile, row, key)));
      }
      return none;
    });
  }

  void EmitTile(const Tile& tile) {
    const Values factors = Exponentiate(tile, ComputeScores(tile));
    // With nothing between, it is less work to scale the result.
    const Id weights = graph_[attention_.id].operands[0];
    const bool scales_result = SkipViews(graph_, weights) == softmax_;
    if (!scales_result) FinishWeights(weights, tile, factors);
    Multiply(tile, weights_, attention_,
             [&](int row, const Index& column, Value sum) {
               evaluator_.StoreOutputs(
                   At(attention_.id, tile, row, column),
                   scales_result ? sum * factors[row] : sum);
             });
  }

  void EmitBand(const Index& head, const Index& band) {
    const int rows = tiling_.rows;
    const Dim tiles = FloorDiv(tiling_.band_lines, rows);
    indexer_.For(
        band * tiles, indexer_.Min((band + 1) * tiles, CeilDiv(lines(), rows)),
        [&](const Index& tile) {
          EmitTile(
              {head, indexer_.Min(tile * rows, Max(lines() - rows, 0)), rows});
        });
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Graph& graph_;
  const prim::Tiling& tiling_;
  const Id softmax_;
  const Product scores_;
  const Product attention_;
  Memory queries_;
  Memory weights_;
};

}  // namespace

void EmitAttention(Evaluator& evaluator) { AttentionEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
