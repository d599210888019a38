// Sanitizers do not see generated code, so this runs it where a stray access
// faults and a stale one gives NaN.

#ifndef WELDNN_TESTS_DIFFERENTIAL_GUARDED_RUN_H_
#define WELDNN_TESTS_DIFFERENTIAL_GUARDED_RUN_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "runtime/program.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

// Runs `program` three times, and requires the same bits of each:
// - on one thread, with the arena as it was planned;
// - on one thread, with each tensor and scratch area just after a guard page;
// - with every step shared by three threads, and each just before a guard page.
// Inputs and constants are read-only, and all else starts as NaN. An open
// program takes its sizes from the inputs.
absl::StatusOr<std::vector<Tensor>> RunGuarded(const Program& program,
                                               absl::Span<const Tensor> inputs);

// The same code, with its figures at the sizes of `inputs`.
absl::StatusOr<Program> FixedFor(const Program& program,
                                 absl::Span<const Tensor> inputs);

// Moves each of the program's blocks to its entry of `offsets`.
void MoveBlocks(Program& program, absl::Span<const int64_t> offsets);

absl::Status CheckSameBits(absl::Span<const Tensor> a,
                           absl::Span<const Tensor> b);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_DIFFERENTIAL_GUARDED_RUN_H_
