#include "codegen/kernels/reduce/stages.h"

#include <algorithm>

namespace weldnn::codegen::reduce {

using prim::Id;

std::vector<Stage> FindStages(const prim::Graph& graph) {
  std::vector<Stage> stages;
  std::vector<size_t> ready(graph.size());  // After how many stages.
  for (Id id = 0; id < graph.size(); ++id) {
    for (Id operand : graph[id].operands)
      ready[id] = std::max(ready[id], ready[operand]);
    if (graph[id].Is<prim::Reduce>()) {
      stages.resize(std::max(stages.size(), ++ready[id]));
      stages[ready[id] - 1].reductions.push_back(id);
      stages[ready[id] - 1].swept.push_back(graph[id].operands[0]);
    } else if (ready[id] > 0 && IsPerRow(graph, id) &&
               graph[id].Is<prim::Elementwise>()) {
      stages[ready[id] - 1].derived.push_back(id);
    }
  }
  stages.emplace_back();
  for (Id output : graph.outputs) {
    if (!IsPerRow(graph, output)) stages.back().swept.push_back(output);
  }
  return stages;
}

void ChooseWhatToKeep(const Evaluator& evaluator, std::vector<Stage>& stages) {
  const prim::Graph& graph = evaluator.graph();
  const Dims& shape = graph[graph[AnchorOf(graph)].operands[0]].shape();
  const int64_t most = evaluator.emitter().target().l2_bytes / 2 / 4;
  if (Hint(Product(RowShape(graph))) > most) return;
  std::vector<std::vector<bool>> sweeps(graph.size(),
                                        std::vector<bool>(stages.size()));
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (Id id : stages[stage].swept) sweeps[id][stage] = true;
  }
  for (Id id = graph.size() - 1; id >= 0; --id) {
    const auto* elementwise = graph[id].As<prim::Elementwise>();
    if (elementwise == nullptr || graph[id].shape() != shape ||
        evaluator.IsInMemory(id))
      continue;
    if (IsCostly(elementwise->opcode) &&
        std::ranges::count(sweeps[id], true) > 1) {
      const auto first = std::ranges::find(sweeps[id], true);
      stages[first - sweeps[id].begin()].kept.push_back(id);
      std::fill(first + 1, sweeps[id].end(), false);
    }
    for (Id operand : graph[id].operands) {
      for (size_t stage = 0; stage < stages.size(); ++stage) {
        if (sweeps[id][stage]) sweeps[operand][stage] = true;
      }
    }
  }
}

bool IsPerRow(const prim::Graph& graph, Id id) {
  return graph[id].type.element_count() ==
         graph[AnchorOf(graph)].type.element_count();
}

Dims RowShape(const prim::Graph& graph) {
  const prim::Node& anchor = graph[AnchorOf(graph)];
  const Dims& shape = graph[anchor.operands[0]].shape();
  Dims row(shape.size(), 1);
  for (int axis : anchor.As<prim::Reduce>()->axes) row[axis] = shape[axis];
  return row;
}

}  // namespace weldnn::codegen::reduce
