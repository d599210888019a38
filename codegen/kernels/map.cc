// A kernel with no anchor. Its outputs have one size, and are stored in step.

#include "codegen/evaluation/loops.h"
#include "codegen/evaluation/probe.h"
#include "codegen/evaluation/walk.h"
#include "codegen/kernels/kernels.h"

namespace weldnn::codegen {

void EmitMap(Evaluator& evaluator) {
  const prim::Graph& graph = evaluator.graph();
  const std::vector<prim::Id>& outputs = graph.outputs;
  const auto locate = [&](size_t i, const Index& flat) {
    return evaluator.indexer().Locate(flat, graph[outputs[i]].shape());
  };
  const auto probe = [&](const Index& flat) {
    std::vector<Access> accesses;
    for (size_t i = 0; i < outputs.size(); ++i) {
      accesses.push_back({Access::Kind::kStore,
                          evaluator.Output(i).OffsetOf(locate(i, flat))});
      Probe(evaluator, outputs[i], locate(i, flat), accesses);
    }
    return accesses;
  };
  const ValueType& type = graph[outputs.back()].type;
  const Walk walk = PlanWalk(evaluator, type.shape,
                             {.roots = outputs, .may_transpose = true}, probe);
  // Two streams crowd each other out of the write buffers.
  const bool streams = outputs.size() == 1 && IsWorthStreaming(walk, type);
  if (streams) evaluator.Output(0).BypassCaches();
  ForEachVector(evaluator, walk, /*shared=*/true, probe,
                [&](const Index& flat) {
                  for (size_t i = 0; i < outputs.size(); ++i) {
                    const Position position = locate(i, flat);
                    evaluator.Output(i).Store(
                        position, evaluator.Evaluate(outputs[i], position));
                  }
                });
  if (streams) Fence(evaluator.emitter());
}

}  // namespace weldnn::codegen
