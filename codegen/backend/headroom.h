// LLVM ends the process when an allocation fails, so it starts only where many
// times what the largest kernel takes can be had.

#ifndef WELDNN_CODEGEN_BACKEND_HEADROOM_H_
#define WELDNN_CODEGEN_BACKEND_HEADROOM_H_

#include "absl/status/status.h"

namespace weldnn::codegen {

absl::Status CheckHeadroom();

// For a process whose end is only an error of another's. Call it before any
// thread starts.
void WaiveHeadroom();

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_HEADROOM_H_
