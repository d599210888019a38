// Writes the updates over a result that already holds the data. One task does
// it all, so that of two updates to one place the later always stays.

#include "codegen/evaluation/loops.h"
#include "codegen/evaluation/probe.h"
#include "codegen/evaluation/walk.h"
#include "codegen/kernels/kernels.h"

namespace weldnn::codegen {

void EmitScatter(Evaluator& evaluator) {
  const prim::Node& scatter = evaluator.graph()[AnchorOf(evaluator.graph())];
  const int axis = scatter.As<prim::Scatter>()->axis;
  const prim::Id indices = scatter.operands[1];
  const prim::Id updates = scatter.operands[2];
  const Dims& shape = evaluator.graph()[updates].shape();

  const auto probe = [&](const Index& flat) {
    const Position position = evaluator.indexer().Locate(flat, shape);
    std::vector<Access> accesses = {
        {Access::Kind::kArithmetic, position[axis]}};
    Probe(evaluator, indices, position, accesses);
    Probe(evaluator, updates, position, accesses);
    return accesses;
  };
  // Reshapes must not split `axis`, or its parts could be walked out of order.
  const Walk walk = PlanWalk(evaluator, shape, {}, probe);
  ForEachVector(
      evaluator, walk, /*shared=*/false, probe, [&](const Index& flat) {
        const Position position = evaluator.indexer().Locate(flat, shape);
        Position place = position;
        place[axis] = evaluator.ClampedIndex(
            evaluator.Evaluate(indices, position), scatter.shape()[axis] - 1);
        evaluator.Output(0).Store(place, evaluator.Evaluate(updates, position));
      });
}

}  // namespace weldnn::codegen
