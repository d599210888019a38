// Brings a model into a form in which its nodes can be moved between graphs.

#ifndef WELDNN_FORMATS_ONNX_FLOW_FLATTEN_H_
#define WELDNN_FORMATS_ONNX_FLOW_FLATTEN_H_

#include "absl/status/statusor.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

// The main graph, with its inputs' own names, and with
// - each name defined once, also across branches and bodies;
// - all initializers, among them the tensors of Constant nodes;
// - only live nodes, in order, and neither functions nor Identity;
// - each Scan's inputs and outputs in the form of a Loop's.
// A branch or a body that is malformed becomes an attribute with its error.
absl::StatusOr<GraphDef> Flatten(const ModelDef& model);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_FLOW_FLATTEN_H_
