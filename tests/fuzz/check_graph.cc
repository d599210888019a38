#include "tests/fuzz/check_graph.h"

#include <algorithm>
#include <vector>

#include "absl/log/check.h"
#include "graph/reference/evaluate.h"
#include "graph/sizes.h"

namespace weldnn::fuzz {

absl::Status CheckGraph(const absl::StatusOr<Graph>& graph) {
  constexpr int64_t kMaxEvaluatedElements = 1000;
  if (!graph.ok()) return graph.status();
  for (const auto& [type, constant] : graph->values) {
    CHECK_OK(type.CheckLimits());
    if (constant) CHECK_EQ(constant->size(), type.fixed().byte_size());
  }
  Sizes sizes;
  for (const auto& [name, options] : SymbolsOf(*graph))
    sizes[name] = std::clamp<int64_t>(3, options.min, options.max);
  const absl::StatusOr<Graph> fixed = AtSizes(*graph, sizes);
  if (!fixed.ok()) return absl::OkStatus();
  int64_t elements = 0;
  for (const Value& value : fixed->values)
    elements += value.type.fixed().element_count();
  if (elements > kMaxEvaluatedElements) return absl::OkStatus();
  std::vector<Tensor> inputs;
  for (const NamedValue& input : graph->inputs) {
    Tensor& tensor = inputs.emplace_back(
        Tensor::Zeros(fixed->values[input.value].type.fixed()).value());
    for (int64_t i = 0; i < tensor.type.element_count(); ++i)
      tensor.Set(i, i % 7 - 3);
  }
  // WebNN lets a few graphs be built that have no meaning.
  EvaluateReference(*graph, inputs).IgnoreError();
  return absl::OkStatus();
}

}  // namespace weldnn::fuzz
