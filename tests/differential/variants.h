// The ways of compiling a graph that the tests hold against each other.

#ifndef WELDNN_TESTS_DIFFERENTIAL_VARIANTS_H_
#define WELDNN_TESTS_DIFFERENTIAL_VARIANTS_H_

#include <string_view>
#include <vector>

#include "api/driver/driver.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

struct Variant {
  std::string_view name;
  CompilerOptions options;
};

// Unfused, and for each other kind of CPU.
std::vector<Variant> Variants();

// Under RunGuarded, or for AArch64 under emulation.
absl::StatusOr<std::vector<Tensor>> CompileAndRun(
    const Graph& graph, absl::Span<const Tensor> inputs,
    CompilerOptions options);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_DIFFERENTIAL_VARIANTS_H_
