// Chooses register tiles, cache blocks and tasks for convs and matmuls, by
// estimating the cycles of each candidate.

#ifndef WELDNN_PASSES_SCHEDULE_TILING_H_
#define WELDNN_PASSES_SCHEDULE_TILING_H_

#include <cstdint>

#include "graph/prim/contraction.h"
#include "graph/prim/kernel.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

// How many columns a register tile has. It does not depend on the threads.
int64_t ChoosePanel(const prim::Contraction& contraction, const Target& target,
                    bool widens_weights = false);

// The same for a matmul with Blocks, which has two sums for each result.
int64_t BlockPanel(const Target& target);

// The cycles that one core's FMA units need, with the best tile.
double ComputeCycles(const prim::Contraction& work, const Target& target);

// Whether even one line of a contraction's input fits in scratch.
bool CanStage(const prim::Graph& graph, const prim::Node& node,
              const Target& target);

// For the kernel whose anchor is `node`.
prim::Schedule ScheduleContraction(const prim::Graph& body,
                                   const prim::Node& node, bool staged,
                                   const Target& target, int threads);

// Whether a matmul that is not packed is so much deeper than its result is wide
// and tall, as XᵀX is, that it is best to read both operands once, in place.
bool StreamsOperands(const prim::Graph& graph, const prim::Node& node);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_SCHEDULE_TILING_H_
