// Which opsets, operators and calls of functions a model may have. The import
// and the cutting into stages each walk a model, and both go by these rules.

#ifndef WELDNN_FORMATS_ONNX_ADMISSION_H_
#define WELDNN_FORMATS_ONNX_ADMISSION_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "formats/onnx/allowance.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

absl::Status CheckOpset(int64_t opset);

// Whether the operator can only run between stages.
bool NeedsStages(std::string_view op);
// One error for all of them, so that a user learns the whole gap at once.
absl::Status UnsupportedOperators(const ModelDef& model);
// That error, if one of them is sure to be needed: it is in no branch or body.
absl::Status CheckOperators(const ModelDef& model);

// `nodes` counts those of all the calls and branches so far.
absl::Status CheckExpansion(int depth, int64_t nodes);
// Null unless the operator is one of the model's own.
const FunctionDef* FindFunction(const ModelDef& model, std::string_view op);
absl::Status CheckCall(const NodeDef& node, const FunctionDef& function);
// Gives a node of a function's body the attributes that it refers to.
absl::Status PassArguments(const NameMap<AttributeDef>& arguments,
                           Allowance& allowance, NodeDef& node);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_ADMISSION_H_
