// Chooses the register tile and the tasks of an attention.

#ifndef WELDNN_PASSES_SCHEDULE_ATTENTION_H_
#define WELDNN_PASSES_SCHEDULE_ATTENTION_H_

#include "graph/prim/kernel.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

// For the kernel whose anchor is the Attention `node`.
prim::Schedule ScheduleAttention(const prim::Graph& body,
                                 const prim::Node& node, const Target& target,
                                 int threads);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_SCHEDULE_ATTENTION_H_
