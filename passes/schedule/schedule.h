// Gives a kernel its form and its tasks.

#ifndef WELDNN_PASSES_SCHEDULE_SCHEDULE_H_
#define WELDNN_PASSES_SCHEDULE_SCHEDULE_H_

#include "graph/prim/kernel.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

prim::Schedule ChooseSchedule(const prim::Kernel& kernel, const Target& target,
                              int threads);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_SCHEDULE_SCHEDULE_H_
