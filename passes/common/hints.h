// The sizes by which passes judge what pays.

#ifndef WELDNN_PASSES_COMMON_HINTS_H_
#define WELDNN_PASSES_COMMON_HINTS_H_

#include <cstdint>

#include "base/dim.h"

namespace weldnn::passes {

// The hint of a count, and at least 1: hints need not meet a model's demands.
int64_t HintedCount(const Dim& count);

// The same with the smallest hints raised to a few. It is for choices that
// would cost dearly if a size that is hinted as 1 were not.
int64_t AmpleCount(const Dim& count);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_COMMON_HINTS_H_
