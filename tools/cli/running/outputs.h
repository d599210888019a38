// Judging, describing and naming what a run gave.

#ifndef WELDNN_TOOLS_CLI_RUNNING_OUTPUTS_H_
#define WELDNN_TOOLS_CLI_RUNNING_OUTPUTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/port.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

// Floats may differ by `tolerance` times the largest finite magnitude in
// `expected`. Integers, infinities and NaNs must match. Says how close the two
// are, or else where they differ.
absl::StatusOr<std::string> Compare(const Tensor& actual,
                                    const Tensor& expected, double tolerance);

// One line: the elements if they are few, or else their statistics.
std::string Summarize(const Tensor& tensor);

// A different file name for each output, none of which can leave its folder.
std::vector<std::string> FileNames(absl::Span<const Port> outputs);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_RUNNING_OUTPUTS_H_
