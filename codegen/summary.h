// Says what a kernel does, for inspect and profiles.

#ifndef WELDNN_CODEGEN_SUMMARY_H_
#define WELDNN_CODEGEN_SUMMARY_H_

#include <string>
#include <vector>

#include "base/value_type.h"
#include "graph/prim/kernel.h"
#include "runtime/program.h"

namespace weldnn::codegen {

// The figures of a summary.
const ValueType& LargestResult(const prim::Kernel& kernel);  // At the hints.
Dim CountFlops(const prim::Kernel& kernel);
Dim CountBytes(const prim::Kernel& kernel);

// The rest of one. `operators` has a name for each origin.
StepSummary Summarize(const prim::Kernel& kernel,
                      const std::vector<std::string>& operators);

// Of each step in order, with how the steps depend on each other.
std::vector<StepSummary> SummarizeSteps(const prim::FusedGraph& fused);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_SUMMARY_H_
