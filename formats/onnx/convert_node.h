// Converts one ONNX node. Shape arithmetic is evaluated on the spot, because
// WebNN needs every shape while the graph is being built.

#ifndef WELDNN_FORMATS_ONNX_CONVERT_NODE_H_
#define WELDNN_FORMATS_ONNX_CONVERT_NODE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "formats/onnx/assumptions.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {

// The node's operator must be supported. `inputs` holds null for an option that
// was left out. Indices that are not known are added to `unchecked`.
Outputs ConvertNode(const NodeDef& node, int64_t opset,
                    const std::vector<Binding*>& inputs, GraphBuilder& builder,
                    Allowance& allowance, Assumptions& assumptions,
                    std::vector<RunTimeIndices>& unchecked);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERT_NODE_H_
