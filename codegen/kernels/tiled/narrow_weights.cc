#include "codegen/kernels/tiled/narrow_weights.h"

#include <algorithm>
#include <vector>

#include "codegen/evaluation/probe.h"

namespace weldnn::codegen::tiled {

void StagePanel(Evaluator& evaluator, prim::Id weights, const Position& panel) {
  Indexer& indexer = evaluator.indexer();
  const Dims& shape = evaluator.graph()[weights].shape();
  const Shape box =
      Dims(shape.begin() + std::ssize(panel), shape.end()).numbers();
  const Shape steps(box.begin(), box.end() - 1);
  Memory memory =
      evaluator.AllocateScratch(DataType::kFloat32, box).WithRank(shape.size());
  const auto widen = [&](const Index& first, int64_t count) {
    for (const Index& column : Index::Vectors(box.back(), evaluator.lanes())) {
      for (int64_t step = 0; step < count; ++step) {
        Position position = Join(panel, indexer.Locate(first + step, steps));
        position.push_back(column);
        memory.Store(position, evaluator.Evaluate(weights, position));
      }
    }
  };
  const int64_t depth = ElementCount(steps);
  indexer.For(0, depth / kWordSteps,
              [&](const Index& word) { widen(word * kWordSteps, kWordSteps); });
  widen(depth - depth % kWordSteps, depth % kWordSteps);
  evaluator.Bind(weights, memory);
}

bool HasScaledWords(Evaluator& evaluator, prim::Id weights) {
  const prim::Node& product = evaluator.graph()[weights];
  const int axis = product.type.rank() - 2;
  const Dim& depth = product.shape()[axis];
  if (!product.Is(prim::Opcode::kMul) || Mod(depth, kWordSteps) != 0)
    return false;
  Position position;
  for (const Dim& extent : product.shape())
    position.push_back(evaluator.indexer().Unknown(extent));
  const Index first =
      evaluator.indexer().Unknown(FloorDiv(depth, kWordSteps)) * kWordSteps;
  const auto scale_at = [&](int64_t step) {
    position[axis] = first + step;
    std::vector<Access> accesses;
    Probe(evaluator, product.operands[1], position, accesses);
    return accesses;
  };
  for (int64_t step = 1; step < kWordSteps; ++step) {
    if (!std::ranges::equal(scale_at(step), scale_at(0), {}, &Access::offset,
                            &Access::offset))
      return false;
  }
  return true;
}

Values MultiplyScaledWords(Evaluator& evaluator, prim::Id weights,
                           const Position& panel, const RegisterTile& tile,
                           absl::FunctionRef<Value(const Index& k)> input) {
  const prim::Node& product = evaluator.graph()[weights];
  const auto factor = [&](int side, const Index& k, size_t v) {
    return evaluator.Evaluate(product.operands[side],
                              Join(panel, {k, tile.columns[v]}));
  };
  const auto add_word = [&](const Index& word, Values sums) {
    const Index first = word * kWordSteps;
    for (size_t v = 0; v < sums.size(); ++v) {
      Value sum = factor(0, first, v);
      sum = sum * input(first);
      for (int64_t step = 1; step < kWordSteps; ++step) {
        const Value number = factor(0, first + step, v);
        sum = Fma(input(first + step), number, sum);
      }
      sums[v] = Fma(sum, factor(1, first, v), sums[v]);
    }
    return sums;
  };
  return evaluator.indexer().For(
      0, FloorDiv(product.shape()[panel.size()], kWordSteps),
      tile.Zeros(evaluator.emitter()), add_word);
}

}  // namespace weldnn::codegen::tiled
