#include "tools/cli/verify.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "graph/reference/evaluate.h"
#include "tools/cli/outputs.h"
#include "tools/cli/print.h"

namespace weldnn::cli {
namespace {

// One rounding to float16 is off by up to 5e-4, and fusion changes where a
// graph rounds. That reaches an output of any type.
double ToleranceFor(const Graph& graph) {
  const bool rounds_to_float16 =
      std::ranges::any_of(graph.values, [](const Value& value) {
        return value.type.data_type == DataType::kFloat16 && !value.constant;
      });
  return rounds_to_float16 ? 1e-2 : 1e-3;
}

}  // namespace

absl::Status Verify(const Graph& graph, const Runner& runner) {
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> expected,
                          EvaluateReference(graph, runner.inputs()));
  const double tolerance = ToleranceFor(graph);
  std::vector<std::string> failures;
  for (size_t i = 0; i < runner.outputs().size(); ++i) {
    const std::string& name = graph.outputs[i].name;
    const absl::StatusOr<std::string> verdict =
        Compare(runner.outputs()[i], expected[i], tolerance);
    if (verdict.ok()) {
      PrintLine(absl::StrCat("verified: ", name, " ", *verdict));
    } else {
      failures.push_back(
          absl::StrCat("output \"", name, "\": ", verdict.status().message()));
    }
  }
  if (failures.empty()) return absl::OkStatus();
  return absl::InternalError(absl::StrJoin(failures, "\n  "));
}

}  // namespace weldnn::cli
