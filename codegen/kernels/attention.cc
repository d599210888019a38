// Attention: scores, softmax and weighted values, for one register tile of
// queries at a time. Only that tile's rows of the scores ever exist.
//
// A task first stages its head's keys and values as panels. A last panel or
// tile steps back to end with its tensor, so one copy of the code serves all.

#include <algorithm>
#include <limits>

#include "base/arithmetic.h"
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
        weights_(AllocateRows(scores_.work.columns)) {}

  void Emit() {
    const int64_t lines = scores_.work.lines;
    const int64_t bands = CeilDiv(lines, tiling_.band_lines);
    const int64_t tiles = tiling_.band_lines / tiling_.rows;
    const auto [begin, end] = evaluator_.Tasks();
    indexer_.For(begin, end, [&](const Index& task) {
      const auto [head, band] = indexer_.DivMod(task, bands);
      evaluator_.IfStartsBand(task, bands, [&] {
        StagePanels(scores_, head);
        StagePanels(attention_, head);
      });
      indexer_.For(
          band * tiles,
          indexer_.Min((band + 1) * tiles, CeilDiv(lines, tiling_.rows)),
          [&](const Index& tile) {
            const Index first =
                indexer_.Min(tile * tiling_.rows, lines - tiling_.rows);
            EmitTile({head, first});
          });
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
  };

  Product Plan(Id id) {
    const prim::Contraction work = ContractionOf(graph_, graph_[id]);
    const int64_t width = std::min(tiling_.panel, work.columns);
    return {id, work, width,
            evaluator_.AllocateScratch(
                DataType::kFloat32,
                {CeilDiv(work.columns, width) * work.depth, width})};
  }

  Memory AllocateRows(int64_t length) {
    const int64_t padded = RoundUp(length, evaluator_.lanes());
    return evaluator_.AllocateScratch(
        DataType::kFloat32, {tiling_.rows, padded}, {SpreadStride(padded), 1});
  }

  // In any node of the chain, whose reshapes keep the order of the elements.
  Position At(Id id, const Tile& tile, int row, const Index& column) {
    const Shape& shape = graph_[id].shape();
    Position position =
        indexer_.Locate(tile.head * scores_.work.lines + tile.first_row + row,
                        Shape(shape.begin(), shape.end() - 1));
    position.push_back(column);
    return position;
  }

  // Computes a `box` of one head's matrix, from `corner` on, into `memory`.
  void StageMatrix(Id id, const Index& head, const Position& corner, Shape box,
                   const Memory& memory) {
    const Shape& shape = graph_[id].shape();
    Position origin =
        indexer_.Locate(head, Shape(shape.begin(), shape.end() - 2));
    box.insert(box.begin(), origin.size(), 1);
    origin.insert(origin.end(), corner.begin(), corner.end());
    Memory place = memory.WithRank(origin.size()).At(origin);
    StageBox(evaluator_, id, origin, box, place);
  }

  void ForEachPanel(
      const Product& product,
      absl::FunctionRef<void(const Index& first_column, Memory& panel)> body) {
    const int64_t columns = product.work.columns;
    indexer_.For(0, CeilDiv(columns, product.width), [&](const Index& number) {
      Memory panel = product.panels.At({number * -product.work.depth, 0});
      body(indexer_.Min(number * product.width, columns - product.width),
           panel);
    });
  }

  void StagePanels(const Product& product, const Index& head) {
    ForEachPanel(product, [&](const Index& first_column, Memory& panel) {
      StageMatrix(graph_[product.id].operands[1], head, {0, first_column},
                  {product.work.depth, product.width}, panel);
    });
  }

  // Multiplies the tile's `rows` by the product's panels.
  void Multiply(
      Memory& rows, const Product& product,
      absl::FunctionRef<void(int row, const Index& column, Value sum)> finish) {
    const RegisterTile tile{tiling_.rows,
                            Index::Vectors(product.width, evaluator_.lanes())};
    ForEachPanel(product, [&](const Index& first_column, Memory& panel) {
      const Values sums = tile.Accumulate(
          indexer_, tile.Zeros(evaluator_.emitter()), product.work.depth,
          {[&](int row, const Index& k) { return rows.Load({row, k}); },
           [&](const Index& k, const Index& column) {
             return panel.Load({k, column});
           },
           [](const Index& /*k*/, int64_t /*count*/) {}});
      const size_t vectors = tile.columns.size();
      evaluator_.Unroll(sums.size(), [&](size_t i) {
        finish(static_cast<int>(i / vectors),
               first_column + tile.columns[i % vectors], sums[i]);
      });
    });
  }

  // Reduces each row of the weights, as `element` gives them.
  Values ReduceRows(
      Opcode combine,
      absl::FunctionRef<Value(size_t row, const Position&)> element) {
    const int lanes = evaluator_.lanes();
    const Value identity =
        EmitIdentity(evaluator_.emitter(), combine, DataType::kFloat32, lanes);
    Values totals = indexer_.For(
        0, CeilDiv(scores_.work.columns, lanes), Values(tiling_.rows, identity),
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

  void ComputeScores(const Tile& tile) {
    const int lanes = evaluator_.lanes();
    const int64_t keys = scores_.work.columns;
    StageMatrix(graph_[scores_.id].operands[0], tile.head, {tile.first_row, 0},
                {tiling_.rows, scores_.work.depth}, queries_);
    // Filler lanes get no weight.
    for (int row = 0; keys % lanes != 0 && row < tiling_.rows; ++row) {
      weights_.Store(
          {row, keys - keys % lanes + Index::Lanes(lanes)},
          evaluator_.emitter().Constant(
              Scalar::kF32, -std::numeric_limits<double>::infinity()));
    }
    const Id input = graph_[softmax_].operands[0];
    Multiply(queries_, scores_, [&](int row, const Index& column, Value sum) {
      evaluator_.Bind(scores_.id, sum);
      weights_.Store({row, column},
                     evaluator_.Evaluate(input, At(input, tile, row, column)));
    });
  }

  // Leaves the exponentials in the weights, and returns one over their sums.
  Values Exponentiate() {
    const Values maxima = ReduceRows(
        Opcode::kMax,
        [&](size_t /*row*/, const Position& at) { return weights_.Load(at); });
    Values sums = ReduceRows(Opcode::kAdd, [&](size_t row, const Position& at) {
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
    const int lanes = evaluator_.lanes();
    const int64_t keys = scores_.work.columns;
    const auto finish = [&](const Index& column) {
      for (int row = 0; row < tiling_.rows; ++row) {
        evaluator_.Bind(softmax_, weights_.Load({row, column}) * factors[row]);
        weights_.Store({row, column},
                       evaluator_.Evaluate(id, At(id, tile, row, column)));
      }
    };
    indexer_.For(0, keys / lanes, [&](const Index& v) {
      finish(v * lanes + Index::Lanes(lanes));
    });
    if (keys % lanes != 0)
      finish(keys - keys % lanes + Index::Lanes(keys % lanes));
  }

  void EmitTile(const Tile& tile) {
    ComputeScores(tile);
    const Values factors = Exponentiate();
    // With nothing between, it is less work to scale the result.
    const Id weights = graph_[attention_.id].operands[0];
    const bool scales_result = SkipViews(graph_, weights) == softmax_;
    if (!scales_result) FinishWeights(weights, tile, factors);
    Multiply(
        weights_, attention_, [&](int row, const Index& column, Value sum) {
          evaluator_.StoreOutputs(At(attention_.id, tile, row, column),
                                  scales_result ? sum * factors[row] : sum);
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
