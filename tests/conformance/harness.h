// Turns a folder of .jsonl cases into tests, one for each file.
//
// The cases are not part of the repository. They are looked for under the
// folder that WELDNN_SHARED names, or else under `shared` beside the checkout.

#ifndef WELDNN_TESTS_CONFORMANCE_HARNESS_H_
#define WELDNN_TESTS_CONFORMANCE_HARNESS_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "graph/graph.h"
#include "weldnn/tensor.h"

namespace weldnn::conformance {

// Computes a graph's outputs from its inputs, both in the graph's order.
using Runner = std::function<absl::StatusOr<std::vector<Tensor>>(
    const Graph&, absl::Span<const Tensor>)>;

// Feeds the constants as inputs, so that nothing folds away.
Runner WithConstantsAsInputs(Runner run);

// Registers SUITE.NAME for each NAME.jsonl in `folder`, or one skipped test
// when there is no such folder. A case must be refused, or give the types it
// expects; if it has feeds, `run` must also give the data. Returns a value so
// that it can be called ahead of main.
bool RegisterCases(const std::string& suite, const std::string& folder,
                   const Runner& run);

// For several ways to compute the outputs that share costly work, such as
// compiling. Each must give the data.
using Runs = std::vector<std::vector<Tensor>>;
using ManyRunner =
    std::function<absl::StatusOr<Runs>(const Graph&, absl::Span<const Tensor>)>;
bool RegisterCasesOfMany(const std::string& suite, const std::string& folder,
                         const ManyRunner& run);

}  // namespace weldnn::conformance

#endif  // WELDNN_TESTS_CONFORMANCE_HARNESS_H_
