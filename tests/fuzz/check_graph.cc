#include "tests/fuzz/check_graph.h"

#include <algorithm>
#include <cmath>

#include "absl/log/check.h"
#include "base/status.h"
#include "graph/reference/evaluate.h"
#include "graph/sizes.h"
#include "graph/verify.h"

namespace weldnn::fuzz {

bool IsSmall(const Shape& shape) {
  double count = 1;
  for (const int64_t extent : shape)
    count *= std::max(1.0, static_cast<double>(extent));
  return count <= kMaxElements;
}

absl::StatusOr<std::vector<Tensor>> VerifyAndEvaluate(const Graph& graph,
                                                      const Sizes& sizes,
                                                      const Feed& feed) {
  if (!SymbolsOf(graph).empty()) CHECK_OK(Verify(graph));
  WELDNN_ASSIGN_OR_RETURN(const Graph fixed, AtSizes(graph, sizes));
  CHECK_OK(Verify(fixed));
  int64_t elements = 0;
  for (const Value& value : fixed.values)
    elements += value.type.fixed().element_count();
  if (elements > kMaxElements) return absl::ResourceExhaustedError("too large");
  std::vector<Tensor> inputs;
  for (const NamedValue& input : fixed.inputs) {
    CHECK_EQ(ToString(feed.at(input.name).type),
             ToString(fixed.values[input.value].type.fixed()));
    inputs.push_back(feed.at(input.name));
  }
  // WebNN lets a few graphs be built that have no meaning.
  return EvaluateReference(fixed, inputs);
}

absl::Status CheckGraph(const absl::StatusOr<Graph>& graph, Draw& draw) {
  if (!graph.ok()) return graph.status();
  Sizes sizes;
  for (const auto& [name, options] : SymbolsOf(*graph))
    sizes[name] = draw.Size(options);
  Feed feed;
  for (const auto& [name, value] : graph->inputs) {
    const ValueType& open = graph->values[value].type;
    TensorType type = {open.data_type};
    for (const Dim& extent : open.shape)
      type.shape.push_back(Evaluate(extent, sizes).value_or(0));
    if (IsSmall(type.shape)) feed[name] = draw.Wild(type);
  }
  VerifyAndEvaluate(*graph, sizes, feed).IgnoreError();
  return absl::OkStatus();
}

void CheckAgree(const Tensor& open, const Tensor& fixed) {
  CHECK_EQ(ToString(open.type), ToString(fixed.type));
  const double share = IsFloat(fixed.type.data_type) ? 1e-2 : 0;
  for (int64_t i = 0; i < fixed.type.element_count(); ++i) {
    const auto a = open.Get(i).As<double>();
    const auto b = fixed.Get(i).As<double>();
    if (!std::isfinite(a) || !std::isfinite(b)) continue;
    CHECK(std::abs(a - b) <= share * (1 + std::abs(b)))
        << "element " << i << " of " << ToString(fixed.type) << " is " << a
        << ", not " << b;
  }
}

}  // namespace weldnn::fuzz
