// All of fusion: the value of any node of a kernel at any position.
//
// Views rewrite the position, elementwise nodes recurse, and leaves load. The
// emitter that owns the loops binds its accumulators to the anchor node, so any
// prologue or epilogue comes for free.

#ifndef WELDNN_CODEGEN_EVALUATION_EVALUATOR_H_
#define WELDNN_CODEGEN_EVALUATION_EVALUATOR_H_

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "codegen/backend/emitter.h"
#include "codegen/evaluation/indexer.h"
#include "codegen/evaluation/memory.h"
#include "codegen/evaluation/positions.h"
#include "graph/prim/kernel.h"

namespace weldnn::codegen {

// For each of a kernel's arguments, in elements.
using ArgumentStrides = std::vector<Dims>;

class Evaluator {
 public:
  Evaluator(SizeValues& sizes, const prim::Kernel& kernel,
            const ArgumentStrides& strides);

  Emitter& emitter() const { return emitter_; }
  Indexer& indexer() { return indexer_; }
  const Positions& positions() const { return positions_; }
  const prim::Graph& graph() const { return kernel_.body; }
  const prim::Schedule& schedule() const { return kernel_.schedule; }
  int lanes() const { return emitter_.target().lanes; }

  // The result has the position's lanes, or one if it is the same in all.
  Value Evaluate(prim::Id id, const Position& position);
  // `opcode` of `x` and the node. A product that only a sum reads is contracted
  // with it. That depends on the kernel's graph alone, so two copies of one
  // computation agree to the last bit.
  Value Combine(prim::Opcode opcode, Value x, prim::Id id,
                const Position& position);

  // Indices from data, kept within [0, last].
  Index ClampedIndex(Value index, const Dim& last);

  // Makes `value` that of the node at whatever position is asked for. Fusion
  // has seen to it that only one can be.
  void Bind(prim::Id id, Value value) { values_[id] = value; }
  // Makes the node a leaf that is loaded from `memory`.
  void Bind(prim::Id id, Memory memory) { memories_[id] = std::move(memory); }
  bool IsInMemory(prim::Id id) const { return memories_[id].has_value(); }
  Memory& MemoryOf(prim::Id id) { return memories_[id].value(); }
  Memory& Output(size_t index) { return outputs_[index]; }

  // Stores every output's element that comes from `value`, the anchor's at
  // `position`.
  void StoreOutputs(const Position& position, Value value);
  // Calls `piece` for 0 up to `count`, interleaved if that pays.
  void Unroll(size_t count, absl::FunctionRef<void(size_t)> piece);
  bool HasCostlyWork() const;

  // A tensor in the thread's scratch.
  Memory AllocateScratch(DataType type, const Dims& shape, Dims strides);
  Memory AllocateScratch(DataType type, const Dims& shape) {
    return AllocateScratch(type, shape, StridesOf(shape));
  }
  const Dim& scratch_bytes() const { return scratch_bytes_; }

  // This call's tasks, and its share of `units` of work spread over all tasks.
  std::pair<Index, Index> Tasks() const { return tasks_; }
  std::pair<Index, Index> Share(const Dim& units);
  // For what `band_tasks` tasks in a row share in scratch: runs `prepare` in
  // the first of them that this call takes.
  void IfStartsBand(const Index& task, const Dim& band_tasks,
                    absl::FunctionRef<void()> prepare);

 private:
  // Like Evaluate, but a comparison stays a kBool.
  Value Recall(prim::Id id, const Position& position);
  Value Compute(prim::Id id, const Position& position);
  bool IsLoneProduct(prim::Id id) const;
  Value ComputeElementwise(const prim::Node& node, const Position& position);
  // Nothing unless the cast `node` is what EmitQuantization does.
  std::optional<Value> ComputeQuantization(const prim::Node& node,
                                           const Position& position);
  // The index in [0, extent) that a pad takes `index` from.
  Index Fold(const Index& index, const Dim& extent, prim::Pad::Mode mode,
             Scalar counter);
  Value ComputePad(const prim::Node& node, const Position& position);
  Value ComputeGather(const prim::Node& node, Position position);
  Value ComputeFromFields(const prim::Node& node, const Position& position);
  Value ComputeToFields(const prim::Node& node, const Position& position);

  Emitter& emitter_;
  const prim::Kernel& kernel_;
  Indexer indexer_;
  Positions positions_;
  std::pair<Index, Index> tasks_;
  Dim scratch_bytes_ = 0;
  std::vector<Memory> outputs_;
  // By node.
  std::vector<int> readers_;
  Values values_;
  std::vector<std::optional<Memory>> memories_;
  std::map<std::pair<prim::Id, Position>, Value> memo_;
};

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_EVALUATOR_H_
