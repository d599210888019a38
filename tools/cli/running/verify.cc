#include "tools/cli/running/verify.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "graph/reference/evaluate.h"
#include "tools/cli/print.h"
#include "tools/cli/report/report.h"
#include "tools/cli/running/outputs.h"

namespace weldnn::cli {
namespace {

// One rounding to float16 is off by up to 5e-4, one to bfloat16 by 8 times as
// much, and fusion changes where a graph rounds. That reaches an output of any
// type.
double ToleranceFor(const Graph& graph, const Program& program) {
  const auto rounds_to = [&](DataType type) {
    return std::ranges::any_of(graph.values, [&](const Value& value) {
      return value.type.data_type == type && !value.constant;
    });
  };
  if (rounds_to(DataType::kBFloat16) || MultipliesBFloat16(program))
    return 8e-2;
  return rounds_to(DataType::kFloat16) ? 1e-2 : 1e-3;
}

// With none `expected`, it should be empty.
absl::StatusOr<std::string> Judge(const Tensor& actual, const Tensor* expected,
                                  double tolerance) {
  if (expected == nullptr && actual.type.element_count() == 0)
    return "is empty, as it should be";
  if (expected != nullptr && actual.type == expected->type)
    return Compare(actual, *expected, tolerance);
  return absl::InternalError(
      absl::StrCat("is ", ToString(actual.type), ", but should be ",
                   expected != nullptr ? ToString(expected->type) : "empty"));
}

}  // namespace

absl::Status Verify(const Graph& graph, const Runner& runner) {
  // The graph lacks the inputs and outputs that are empty.
  std::vector<Tensor> inputs;
  for (const NamedValue& input : graph.inputs) {
    WELDNN_ASSIGN_OR_RETURN(const size_t number,
                            runner.ports().FindInput(input.name));
    inputs.push_back(runner.inputs()[number]);
  }
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> expected,
                          graph.outputs.empty()
                              ? std::vector<Tensor>()
                              : EvaluateReference(graph, inputs));
  const double tolerance = ToleranceFor(graph, runner.program());
  std::vector<std::string> failures;
  for (size_t i = 0; i < runner.outputs().size(); ++i) {
    const std::string& name = runner.program().outputs[i].name;
    const size_t at =
        std::ranges::find(graph.outputs, name, &NamedValue::name) -
        graph.outputs.begin();
    const absl::StatusOr<std::string> verdict =
        Judge(runner.outputs()[i],
              at < expected.size() ? &expected[at] : nullptr, tolerance);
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
