// Settles the shapes of a model's inputs.

#ifndef WELDNN_FORMATS_ONNX_INPUT_TYPES_H_
#define WELDNN_FORMATS_ONNX_INPUT_TYPES_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/onnx/model.h"
#include "weldnn/onnx.h"
#include "weldnn/tensor_type.h"

namespace weldnn::onnx {

// The inputs that the caller feeds, in the model's order. One that has an
// initializer is among them only if the options give its shape.
absl::StatusOr<std::vector<std::pair<std::string, TensorType>>> InputTypes(
    const GraphDef& graph, const OnnxOptions& options);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_INPUT_TYPES_H_
