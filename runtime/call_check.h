// Sets a call's shapes against what a program takes, and says what is wrong
// with them.

#ifndef WELDNN_RUNTIME_CALL_CHECK_H_
#define WELDNN_RUNTIME_CALL_CHECK_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "runtime/program.h"

namespace weldnn {

// Gives the value of each of the program's formulas; a fixed one has none.
// The errors are those of Sizing::Of.
absl::StatusOr<std::vector<int64_t>> CheckCall(
    const Program& program, absl::Span<const absl::Span<const int64_t>> shapes);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_CALL_CHECK_H_
