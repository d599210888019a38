#include "codegen/kernels/attention/heads.h"

#include <algorithm>

#include "codegen/evaluation/loops.h"

namespace weldnn::codegen::attention {
namespace {

using prim::Id;

template <typename Primitive>
Id Find(const prim::Graph& graph) {
  Id id = 0;
  while (!graph[id].Is<Primitive>()) ++id;
  return id;
}

}  // namespace

Heads::Heads(Evaluator& evaluator)
    : evaluator(evaluator),
      indexer(evaluator.indexer()),
      graph(evaluator.graph()),
      lanes(evaluator.lanes()),
      softmax(Find<prim::Softmax>(graph)),
      scores(ProductAt(Find<prim::Scores>(graph))),
      attention(ProductAt(Find<prim::Attention>(graph))),
      queries(AllocateRows(scores.work.depth)),
      weights(
          AllocateRows(Max(keys(), std::min(evaluator.schedule().tiling.panel,
                                            UpperBound(keys()))))) {}

Product Heads::ProductAt(Id id) const {
  return {id, graph[id].operands[1], ContractionOf(graph, graph[id])};
}

Memory Heads::AllocateRows(const Dim& length) const {
  const int rows =
      std::max(evaluator.schedule().tiling.rows, prim::Attention::kFewQueries);
  const Dim padded = RoundUp(length, lanes);
  return evaluator.AllocateScratch(DataType::kFloat32, {rows, padded},
                                   {SpreadStride(padded), 1});
}

Index Heads::EndVector(const Tile& tile) const {
  return indexer.Div(tile.end_key + (lanes - 1), lanes);
}

Position Heads::At(Id id, const Tile& tile, int row,
                   const Index& column) const {
  const Dims& shape = graph[id].shape();
  Position position = indexer.Locate(
      tile.head * lines() + tile.first_row + Min(Dim(row), lines() - 1),
      Dims(shape.begin(), shape.end() - 1));
  position.push_back(column);
  return position;
}

void Heads::StageMatrix(Id id, const Index& head, const Position& corner,
                        Dims box, const Memory& memory) const {
  const Position origin = indexer.InMatrix(head, graph[id].shape(), corner);
  box.insert(box.begin(), origin.size() - 2, 1);
  Memory place = memory.WithRank(origin.size()).At(origin);
  StageBox(evaluator, id, origin, box, place);
}

void Heads::Finish(const RegisterTile& registers, const Index& first_column,
                   const Values& sums, Finisher finish) const {
  const size_t vectors = registers.columns.size();
  evaluator.Unroll(sums.size(), [&](size_t i) {
    finish(static_cast<int>(i / vectors),
           first_column + registers.columns[i % vectors], sums[i]);
  });
}

}  // namespace weldnn::codegen::attention
