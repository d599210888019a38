// Checks a program that came from outside the compiler.

#ifndef WELDNN_RUNTIME_PROGRAM_CHECK_H_
#define WELDNN_RUNTIME_PROGRAM_CHECK_H_

#include "absl/status/status.h"
#include "runtime/program.h"

namespace weldnn {

// Whether each index and offset that the runtime follows stays within what it
// refers to. What the machine code does, nothing can check.
absl::Status CheckProgram(const Program& program);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_PROGRAM_CHECK_H_
