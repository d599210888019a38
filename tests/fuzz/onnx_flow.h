// One call of an ONNX model that has been cut into stages, with no compiler.

#ifndef WELDNN_TESTS_FUZZ_ONNX_FLOW_H_
#define WELDNN_TESTS_FUZZ_ONNX_FLOW_H_

#include "absl/status/status.h"
#include "formats/onnx/flow/flow.h"
#include "tests/fuzz/draw.h"

namespace weldnn::fuzz {

// Evaluates the stages, and runs the routines. Each loop makes at most two
// trips. Gives kResourceExhausted once the data or the steps are too many.
absl::Status RunFlow(onnx::Flow& flow, onnx::Data inputs, Draw& draw);

}  // namespace weldnn::fuzz

#endif  // WELDNN_TESTS_FUZZ_ONNX_FLOW_H_
