// The node tests that come with the onnx package.

#ifndef WELDNN_TESTS_FORMATS_ONNX_NODE_CASES_H_
#define WELDNN_TESTS_FORMATS_ONNX_NODE_CASES_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "graph/graph.h"
#include "weldnn/tensor.h"

namespace weldnn {

// Inputs and results are in the graph's order.
using Evaluator = absl::FunctionRef<absl::StatusOr<std::vector<Tensor>>(
    const Graph&, absl::Span<const Tensor>)>;

// Sorted, and without those whose expected results ONNX has since corrected.
std::vector<std::string> NodeCaseNames();

// Whether a case has only standard operators, none that is there to draw random
// numbers, and inputs and outputs of bool or WebNN's types of 8 bits and more.
bool IsInScope(const std::string& name);

// Each gives the importer's refusal, or else fails the running test unless the
// results are right. With constant inputs, a case takes the importer's other
// paths.
absl::Status CheckNodeCase(const std::string& name, Evaluator evaluate);
absl::Status CheckWithConstantInputs(const std::string& name,
                                     Evaluator evaluate);

}  // namespace weldnn

#endif  // WELDNN_TESTS_FORMATS_ONNX_NODE_CASES_H_
