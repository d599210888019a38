// Puts one graph's nodes into stages, and those and its steps in order.

#ifndef WELDNN_FORMATS_ONNX_FLOW_SCHEDULE_H_
#define WELDNN_FORMATS_ONNX_FLOW_SCHEDULE_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "formats/onnx/flow/roles.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

struct Part {
  bool is_step = false;
  int round = 0;  // The stages of the first wait for no other.
  // A step's one node, or a stage's without those that are repeated.
  std::vector<const NodeDef*> nodes;
  // Of the values that repeated nodes or weights give, those that this stage
  // computes for a step or for the graph's outputs.
  Names exports;
};

// Each node runs as early as it can, so that stages are large and fuse well.
// Those that pass nothing to each other are stages apart: together they would
// need a program for each combination of their empty tensors.
// `is_at_hand` tells which values that no node gives need no stage.
std::vector<Part> Schedule(
    const GraphDef& graph, const Roles& roles,
    absl::FunctionRef<bool(std::string_view)> is_at_hand);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_FLOW_SCHEDULE_H_
