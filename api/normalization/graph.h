// The graph that a normalization descriptor stands for. Internal.

#ifndef WELDNN_API_NORMALIZATION_GRAPH_H_
#define WELDNN_API_NORMALIZATION_GRAPH_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "weldnn/normalization.h"

namespace weldnn {

inline constexpr std::string_view kWorkspaceArgument = "workspace";

inline bool IsForward(PropagationKind kind) {
  return kind == PropagationKind::kForwardInference ||
         kind == PropagationKind::kForwardTraining;
}

// What a backward pass reads, where it could also compute it.
struct Given {
  bool diff_scale = false;
  bool diff_shift = false;
  bool local_response_workspace = false;
};

// The kind and the flags must be a combination that is offered. The graph has
// an input for each that a run may bind, whether or not it is read. Its first
// input is src or diff_dst, and its first output dst or diff_src if it has one.
absl::StatusOr<Graph> BuildNormalizationGraph(
    const NormalizationDescriptor& descriptor, const Given& given);

}  // namespace weldnn

#endif  // WELDNN_API_NORMALIZATION_GRAPH_H_
