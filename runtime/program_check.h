// Checks a program that came from outside the compiler: whether each index and
// offset that the runtime follows stays within what it refers to. What the
// machine code does, nothing can check.

#ifndef WELDNN_RUNTIME_PROGRAM_CHECK_H_
#define WELDNN_RUNTIME_PROGRAM_CHECK_H_

#include "absl/status/status.h"
#include "runtime/program.h"
#include "runtime/sizing.h"

namespace weldnn {

// All that does not depend on a call's sizes.
absl::Status CheckProgram(const Program& program);

// The rest, for a program that passes the above. Sizing::Of does this.
absl::Status CheckFigures(const Sizing& sizing);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_PROGRAM_CHECK_H_
