#include "graph/reference/computable.h"

#include <algorithm>
#include <array>

#include "base/status.h"
#include "ops/validate.h"

namespace weldnn {

absl::Status CheckComputable(const Graph& graph, const Node& node) {
  if (node.op != Op::kConvTranspose2d) return absl::OkStatus();
  const Dims& input = graph.values[node.operands[0]].type.shape;
  const Dim& channels = input[node.attributes.String("inputLayout").find('c')];
  const int64_t groups = node.attributes.Int("groups");
  if (LowerBound(Mod(channels, groups)) <= 0) return absl::OkStatus();
  return At(Describe(node.op, node.label),
            Invalid("input ", input, " has ", channels,
                    " channels, which groups=", groups, " does not divide"));
}

bool IsSlowToEvaluate(const Node& node) {
  using enum Op;
  static constexpr std::array kOps = {kAveragePool2d,
                                      kConv2d,
                                      kConvTranspose2d,
                                      kGru,
                                      kL2Pool2d,
                                      kLocalResponseNormalization,
                                      kLocalResponseNormalizationBackward,
                                      kLstm,
                                      kMaxPool2d};
  return std::ranges::count(kOps, node.op) > 0;
}

}  // namespace weldnn
