// Runs x86 code that this CPU cannot, in the emulator Bochs 3. QEMU has neither
// AVX-512 nor VNNI. Kernels call nothing, so the machine needs no system: its
// ROM makes the program's calls, and prints the outputs.

#ifndef WELDNN_TESTS_TARGETS_BOCHS_H_
#define WELDNN_TESTS_TARGETS_BOCHS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "runtime/program.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

// Whether $WELDNN_BOCHS names its command.
bool HasBochs();

// For a fixed program. One without AVX-512 gets a CPU that lacks it.
absl::StatusOr<std::vector<Tensor>> RunInBochs(const Program& program,
                                               absl::Span<const Tensor> inputs);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_TARGETS_BOCHS_H_
