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

// For each set of dot instructions that can run here, or under emulation.
std::vector<Variant> IntegerVariants();

// A program that also passes the checks of the `.weld` loader. If the options
// name a target, a compact file's packer must give the bits of its weights.
absl::StatusOr<Program> CompileChecked(const Graph& graph,
                                       CompilerOptions options);

// Under RunGuarded, or else under emulation.
absl::StatusOr<std::vector<Tensor>> RunChecked(const Program& program,
                                               absl::Span<const Tensor> inputs);

// Both.
absl::StatusOr<std::vector<Tensor>> CompileAndRun(
    const Graph& graph, absl::Span<const Tensor> inputs,
    const CompilerOptions& options);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_DIFFERENTIAL_VARIANTS_H_
