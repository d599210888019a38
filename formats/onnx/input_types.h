// Works out the shapes of a model's inputs.

#ifndef WELDNN_FORMATS_ONNX_INPUT_TYPES_H_
#define WELDNN_FORMATS_ONNX_INPUT_TYPES_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/value_type.h"
#include "formats/onnx/model.h"
#include "weldnn/onnx.h"

namespace weldnn::onnx {

// Each extent is a number, which may be 0, or a symbol.
using Inputs = std::vector<std::pair<std::string, ValueType>>;

// The inputs that the caller feeds, in the model's order. One that has an
// initializer is among them only if the options give its shape.
absl::StatusOr<Inputs> InputTypes(const GraphDef& graph,
                                  const OnnxOptions& options);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_INPUT_TYPES_H_
