// Asks what evaluating a node would access, and emits nothing. Emitters order
// their loops and place their prefetches by the answer.

#ifndef WELDNN_CODEGEN_EVALUATION_PROBE_H_
#define WELDNN_CODEGEN_EVALUATION_PROBE_H_

#include <cstdint>
#include <vector>

#include "codegen/evaluation/evaluator.h"

namespace weldnn::codegen {

// A use of an index that evaluating a node would make.
struct Access {
  enum class Kind : uint8_t { kLoad, kGuardedLoad, kStore, kArithmetic };
  Kind kind;
  Index offset;
  Memory* memory = nullptr;
};

// Adds what Evaluate would access, short of anchors.
void Probe(Evaluator& evaluator, prim::Id id, const Position& position,
           std::vector<Access>& accesses);

// What StoreOutputs would access.
std::vector<Access> ProbeOutputs(Evaluator& evaluator,
                                 const Position& position);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_PROBE_H_
