#include "tests/fuzz/check_graph.h"

#include <vector>

#include "absl/log/check.h"
#include "graph/reference/evaluate.h"

namespace weldnn::fuzz {

absl::Status CheckGraph(const absl::StatusOr<Graph>& graph) {
  constexpr int64_t kMaxEvaluatedElements = 1000;
  if (!graph.ok()) return graph.status();
  int64_t elements = 0;
  for (const auto& [type, constant] : graph->values) {
    CHECK_OK(CheckLimits(type));
    if (constant) CHECK_EQ(constant->size(), type.byte_size());
    elements += type.element_count();
  }
  if (elements > kMaxEvaluatedElements) return absl::OkStatus();
  std::vector<Tensor> inputs;
  for (const NamedValue& input : graph->inputs) {
    Tensor& tensor = inputs.emplace_back(
        Tensor::Zeros(graph->values[input.value].type).value());
    for (int64_t i = 0; i < tensor.type.element_count(); ++i)
      tensor.Set(i, i % 7 - 3);
  }
  // WebNN lets a few graphs be built that have no meaning.
  EvaluateReference(*graph, inputs).IgnoreError();
  return absl::OkStatus();
}

}  // namespace weldnn::fuzz
