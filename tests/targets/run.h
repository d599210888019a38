// Runs code that was compiled for another CPU than the host.

#ifndef WELDNN_TESTS_TARGETS_RUN_H_
#define WELDNN_TESTS_TARGETS_RUN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "graph/prim/target.h"
#include "runtime/program.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

bool CanRunHere(const InstructionSet& instructions);
// Here, or under an emulator.
bool CanRun(const Target& target);

// From a .weld file, on the runtime library for AArch64, under QEMU. By default
// its `cpu` is one that has the program's features.
absl::StatusOr<std::vector<Tensor>> RunOnAArch64(
    const Program& program, absl::Span<const Tensor> inputs,
    std::string cpu = "");

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_TARGETS_RUN_H_
