// Sorts the nodes of a reduction's kernel into stages, each one sweep of a row.

#ifndef WELDNN_CODEGEN_KERNELS_REDUCE_STAGES_H_
#define WELDNN_CODEGEN_KERNELS_REDUCE_STAGES_H_

#include <vector>

#include "codegen/evaluation/evaluator.h"

namespace weldnn::codegen::reduce {

struct Stage {
  std::vector<prim::Id> reductions;
  std::vector<prim::Id> swept;  // Their operands; in the last stage, outputs.
  std::vector<prim::Id>
      kept;  // Costly values that later stages load from scratch.
  std::vector<prim::Id> derived;  // What follows from them, once for each row.
};

// The last stage has no reductions.
std::vector<Stage> FindStages(const prim::Graph& graph);

// A costly value that two sweeps read, as softmax does its exponentials, is
// computed in the first.
void ChooseWhatToKeep(const Evaluator& evaluator, std::vector<Stage>& stages);

inline prim::Opcode CombineOf(const prim::Graph& graph, prim::Id reduction) {
  return graph[reduction].As<prim::Reduce>()->combine;
}

// Whether a node has one element for each row.
bool IsPerRow(const prim::Graph& graph, prim::Id id);
// The full shape, with 1 for the axes that are not reduced.
Dims RowShape(const prim::Graph& graph);

}  // namespace weldnn::codegen::reduce

#endif  // WELDNN_CODEGEN_KERNELS_REDUCE_STAGES_H_
