// Attention: scores, softmax and weighted values, for one register tile of
// queries at a time. Only that tile's rows of the scores ever exist.
//
// A task first stages its head's keys and values as panels. A last panel or
// tile steps back to end with its tensor, so one copy of the code serves all.
//
// Open sizes may be smaller than that. The spare rows of a tile then repeat the
// last query, and the spare columns of a panel hold zeros.
//
// A few queries, as in decoding, would use a panel only once. They read the
// keys and values where those are. Any tile leaves out the last keys if a mask
// hides them from all its queries.

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "codegen/evaluation/elementwise.h"
#include "codegen/evaluation/probe.h"
#include "codegen/evaluation/walk.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/register_tile.h"
#include "graph/prim/contraction.h"
#include "graph/prim/views.h"

namespace weldnn::codegen {
namespace {

using prim::Id;
using prim::Opcode;

// Up to so many queries read their keys in place, together.
constexpr int kFewRows = 4;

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
    const int few = FewRows();
    if (few == 0) return EmitStaged();
    indexer_.IfLess(
        lines(), std::max<int64_t>(CommonFactor(lines()), kFewRows) + 1,
        [&] { EmitInPlace(few); }, [&] { EmitStaged(); });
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
    bool is_staged = true;
    std::optional<Index> seen;  // The keys that it takes, if not all.
  };

  const Dim& lines() const { return scores_.work.lines; }
  const Dim& keys() const { return scores_.work.columns; }

  Index SeenBy(const Tile& tile) const { return tile.seen.value_or(keys()); }

  void EmitStaged() {
    const Dim bands = CeilDiv(lines(), tiling_.band_lines);
    indexer_.IfLess(keys(), scores_.width, [&] { ClearPanel(scores_); });
    const auto [begin, end] = evaluator_.Tasks();
    indexer_.For(begin, end, [&](const Index& task) {
      const auto [head, band] = indexer_.DivMod(task, bands);
      evaluator_.IfStartsBand(task, bands, [&] {
        StagePanels(scores_, head);
        StagePanels(attention_, head);
      });
      EmitBand(head, band);
    });
  }

  // The first task of a head does all of it.
  void EmitInPlace(int rows) {
    const Dim bands = CeilDiv(lines(), tiling_.band_lines);
    const auto [begin, end] = evaluator_.Tasks();
    indexer_.For(indexer_.Div(begin + bands - 1, bands),
                 indexer_.Div(end + bands - 1, bands), [&](const Index& head) {
                   indexer_.For(
                       0, FloorDiv(lines(), rows), [&](const Index& tile) {
                         EmitTile({head.Within(0, scores_.work.batches - 1),
                                   tile * rows, rows, /*is_staged=*/false});
                       });
                 });
  }

  // The position in a product's second operand.
  Position InMatrix(const Product& product, const Index& head, const Index& k,
                    const Index& column) {
    const Dims& shape = graph_[graph_[product.id].operands[1]].shape();
    Position position =
        indexer_.Locate(head, Dims(shape.begin(), shape.end() - 2));
    position.insert(position.end(), {k, column});
    return position;
  }

  // The rows of a tile that reads in place, or 0 if there is to be none: all
  // that share their keys. A head's keys and values must be whole vectors.
  int FewRows() {
    const int lanes = evaluator_.lanes();
    const auto loads_vectors = [&](const Product& product, bool is_keys) {
      const Dim& size = is_keys ? product.work.depth : product.work.columns;
      if (Mod(size, lanes) != 0) return false;
      const Index along =
          indexer_.Unknown(FloorDiv(size, lanes)) * lanes + Index::Lanes(lanes);
      const Index key = indexer_.Unknown(keys());
      std::vector<Access> accesses;
      Probe(evaluator_, graph_[product.id].operands[1],
            InMatrix(product, indexer_.Unknown(product.work.batches),
                     is_keys ? along : key, is_keys ? key : along),
            accesses);
      return std::ranges::all_of(accesses, [](const Access& x) {
        return Memory::CostOf(x.offset, false) == 1;
      });
    };
    // With as many queries as keys, a few would be over at once anyway.
    if (lines() == keys() || !loads_vectors(scores_, true) ||
        !loads_vectors(attention_, false))
      return 0;
    const int64_t share = CommonFactor(lines());
    if (lines().is_number() && share > kFewRows) return 0;
    int rows = kFewRows;
    while (share % rows != 0) --rows;
    return rows;
  }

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
        DataType::kFloat32, {std::max(tiling_.rows, kFewRows), padded},
        {SpreadStride(padded), 1});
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
    if (IsAtLeast(lines(), tile.rows) || !tile.is_staged) {
      return StageMatrix(id, tile.head, {tile.first_row, 0}, {tile.rows, depth},
                         queries_);
    }
    indexer_.For(0, tile.rows, [&](const Index& row) {
      StageMatrix(id, tile.head,
                  {indexer_.Min(tile.first_row + row, lines() - 1), 0},
                  {1, depth}, queries_.At({row * -1, 0}));
    });
  }

  using Finisher =
      absl::FunctionRef<void(int row, const Index& column, Value sum)>;

  // Sums over the first `depth` steps, which only a run may know.
  Values Sum(
      const RegisterTile& registers, Memory& rows, const Index& depth,
      absl::FunctionRef<Value(const Index& k, const Index& column)> vector) {
    const auto add = [&](const Index& first, const Dim& count,
                         const Values& sums) {
      return registers.Accumulate(
          indexer_, sums, count,
          {[&](int row, const Index& k) { return rows.Load({row, first + k}); },
           [&](const Index& k, const Index& column) {
             return vector(first + k, column);
           },
           [](const Index& /*k*/, int64_t /*count*/) {}});
    };
    const Values zeros = registers.Zeros(evaluator_.emitter());
    if (depth.terms().empty()) return add(0, depth.constant(), zeros);
    constexpr int kTurn = 4;
    const Index turns = indexer_.Div(depth, kTurn);
    const Values most =
        indexer_.For(0, turns, zeros, [&](const Index& i, const Values& sums) {
          return add(i * kTurn, kTurn, sums);
        });
    return indexer_.For(
        turns * kTurn, depth, most,
        [&](const Index& k, const Values& sums) { return add(k, 1, sums); });
  }

  void Finish(const RegisterTile& registers, const Index& first_column,
              const Values& sums, Finisher finish) {
    const size_t vectors = registers.columns.size();
    evaluator_.Unroll(sums.size(), [&](size_t i) {
      finish(static_cast<int>(i / vectors),
             first_column + registers.columns[i % vectors], sums[i]);
    });
  }

  // Multiplies the tile's `rows` by the product's panels, as far as these go.
  void Multiply(const Tile& tile, Memory& rows, const Product& product,
                const Index& depth, const Index& columns, Finisher finish) {
    const RegisterTile registers{
        tile.rows, Index::Vectors(product.width, evaluator_.lanes())};
    indexer_.For(0, indexer_.Div(columns + (product.width - 1), product.width),
                 [&](const Index& number) {
                   Panel panel = PanelOf(product, number);
                   Finish(registers, panel.first_column,
                          Sum(registers, rows, depth,
                              [&](const Index& k, const Index& column) {
                                return panel.memory.Load({k, column});
                              }),
                          finish);
                 });
  }

  // The lanes run along a key, and those of a vector's worth of keys are then
  // summed together. Spare ones repeat the last key.
  void ScoreInPlace(const Tile& tile) {
    const int lanes = evaluator_.lanes();
    const Id operand = graph_[scores_.id].operands[1];
    indexer_.For(
        0, indexer_.Div(SeenBy(tile) + (lanes - 1), lanes),
        [&](const Index& v) {
          indexer_.For(0, tile.rows, [&](const Index& row) {
            const auto add = [&](const Index& step, Values sums) {
              const Index k = step * lanes + Index::Lanes(lanes);
              const Value query = queries_.Load({row, k});
              for (int i = 0; i < lanes; ++i) {
                const Index key = indexer_.Min(v * lanes + i, keys() - 1);
                sums[i] =
                    Fma(query,
                        evaluator_.Evaluate(
                            operand, InMatrix(scores_, tile.head, k, key)),
                        sums[i]);
              }
              return sums;
            };
            const Values zeros(
                lanes, evaluator_.emitter().Constant(Scalar::kF32, 0, lanes));
            weights_.Store(
                {row, v * lanes + Index::Lanes(lanes)},
                SumEach(indexer_.For(0, FloorDiv(scores_.work.depth, lanes),
                                     zeros, add)));
          });
        });
  }

  void WeighInPlace(const Tile& tile, Finisher finish) {
    const int lanes = evaluator_.lanes();
    const int64_t all = attention_.work.columns.number() / lanes;
    constexpr int kMostVectors = 8;
    int64_t vectors = std::min(
        kMostVectors,
        (evaluator_.emitter().target().vector_registers - 1) / tile.rows);
    while (all % vectors != 0) --vectors;
    const RegisterTile registers{tile.rows,
                                 Index::Vectors(vectors * lanes, lanes)};
    indexer_.For(0, all / vectors, [&](const Index& part) {
      const Index first = part * (vectors * lanes);
      const auto values = [&](const Index& k, const Index& column) {
        return evaluator_.Evaluate(
            graph_[attention_.id].operands[1],
            InMatrix(attention_, tile.head, k, first + column));
      };
      Finish(registers, first, Sum(registers, weights_, SeenBy(tile), values),
             finish);
    });
  }

  // What hides keys whatever their scores: the condition of a last select.
  std::optional<Id> Mask() const {
    const prim::Node& last = graph_[graph_[softmax_].operands[0]];
    if (!last.Is(Opcode::kSelect) || !ScalesResult()) return std::nullopt;
    const auto* hidden = graph_[last.operands[2]].As<prim::Splat>();
    std::vector<bool> follows(graph_.size());
    for (Id id = 0; id < graph_.size(); ++id)
      follows[id] = id == scores_.id ||
                    std::ranges::any_of(graph_[id].operands,
                                        [&](Id x) { return follows[x]; });
    if (hidden == nullptr ||
        hidden->value.As<double>() !=
            -std::numeric_limits<double>::infinity() ||
        follows[last.operands[0]])
      return std::nullopt;
    return last.operands[0];
  }

  // Up to the last vector of keys of which the mask shows a query any.
  Index CountSeen(const Tile& tile, Id mask) {
    const int lanes = evaluator_.lanes();
    const Value end = ForEachKey(
        tile, {evaluator_.emitter().Int(lanes)},
        [&](const Index& column, const Index& key, const Values& last) {
          Value shown = evaluator_.Evaluate(mask, At(mask, tile, 0, key));
          for (int row = 1; row < tile.rows; ++row)
            shown = shown | evaluator_.Evaluate(mask, At(mask, tile, row, key));
          return Values{Select(Any(NotEqual(shown, 0)),
                               indexer_.Emit(column) + lanes, last[0])};
        })[0];
    return indexer_.Of(Min(end, indexer_.Emit(keys())), 1, keys());
  }

  // With nothing between the softmax and the product, that is less work.
  bool ScalesResult() const {
    return SkipViews(graph_, graph_[attention_.id].operands[0]) == softmax_;
  }

  Value MinusInfinity() {
    return evaluator_.emitter().Constant(
        Scalar::kF32, -std::numeric_limits<double>::infinity());
  }

  // Gets a vector of the weights in scratch, and the keys that they stand for.
  using KeysVisitor = absl::FunctionRef<Values(
      const Index& column, const Index& key, const Values& carried)>;

  // Whether its scores are finished a whole vector at a time, from scratch.
  bool FinishesLate(const Tile& tile) const {
    return !keys().is_number() || !tile.is_staged || Mask();
  }

  // If it FinishesLate, the last vector is whole too, and its filler lanes
  // stand for the last key.
  Values ForEachKey(const Tile& tile, const Values& initial,
                    KeysVisitor visit) {
    const int lanes = evaluator_.lanes();
    const Dim whole = FloorDiv(keys(), lanes);
    Values carried =
        indexer_.For(0, indexer_.Div(SeenBy(tile), lanes), initial,
                     [&](const Index& v, const Values& values) {
                       const Index column =
                           v.Within(0, whole - 1) * lanes + Index::Lanes(lanes);
                       return visit(column, column, values);
                     });
    if (!FinishesLate(tile)) {
      return indexer_.ForTail(keys(), lanes, carried,
                              [&](const Index& column, const Values& values) {
                                return visit(column, column, values);
                              });
    }
    if (Mod(keys(), lanes) == 0) return carried;
    const Index column = whole * lanes + Index::Lanes(lanes);
    return evaluator_.emitter().If(
        indexer_.Emit(whole * lanes) < indexer_.Emit(SeenBy(tile)),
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
        0, indexer_.Div(SeenBy(tile) + (lanes - 1), lanes),
        Identities(tile, combine), [&](const Index& v, Values running) {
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
    if (FinishesLate(tile)) return ComputeScoresLate(tile);
    const int lanes = evaluator_.lanes();
    for (int row = 0; Mod(keys(), lanes) != 0 && row < tile.rows; ++row) {
      weights_.Store({row, keys() - Mod(keys(), lanes) + Index::Lanes(lanes)},
                     MinusInfinity());
    }
    Multiply(tile, queries_, scores_, scores_.work.depth, keys(),
             [&](int row, const Index& column, Value sum) {
               weights_.Store({row, column},
                              FinishScore(tile, row, column, sum));
             });
    return ReduceRows(
        tile, Opcode::kMax,
        [&](size_t /*row*/, const Position& at) { return weights_.Load(at); });
  }

  // A panel may reach past the keys, and so past a mask. So the scores are
  // finished not as they leave the registers, but on the way to their maxima.
  Values ComputeScoresLate(const Tile& tile) {
    if (tile.is_staged) {
      Multiply(tile, queries_, scores_, scores_.work.depth, SeenBy(tile),
               [&](int row, const Index& column, Value sum) {
                 weights_.Store({row, column}, sum);
               });
    } else {
      ScoreInPlace(tile);
    }
    Values maxima = ForEachKey(
        tile, Identities(tile, Opcode::kMax),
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
    ForEachKey(tile, {},
               [&](const Index& column, const Index& key, const Values& none) {
                 for (int row = 0; row < tile.rows; ++row) {
                   evaluator_.Bind(softmax_,
                                   weights_.Load({row, column}) * factors[row]);
                   weights_.Store(
                       {row, column},
                       evaluator_.Evaluate(id, At(id, tile, row, key)));
                 }
                 return none;
               });
  }

  void EmitTile(Tile tile) {
    if (const std::optional<Id> mask = Mask())
      tile.seen = CountSeen(tile, *mask);
    const Values factors = Exponentiate(tile, ComputeScores(tile));
    if (!ScalesResult())
      FinishWeights(graph_[attention_.id].operands[0], tile, factors);
    const auto store = [&](int row, const Index& column, Value sum) {
      evaluator_.StoreOutputs(At(attention_.id, tile, row, column),
                              ScalesResult() ? sum * factors[row] : sum);
    };
    if (!tile.is_staged) return WeighInPlace(tile, store);
    Multiply(tile, weights_, attention_, SeenBy(tile), attention_.work.columns,
             store);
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
