// One call of an ONNX model that needs no more than a graph.

#ifndef WELDNN_TESTS_FUZZ_ONNX_STAGE_H_
#define WELDNN_TESTS_FUZZ_ONNX_STAGE_H_

#include "absl/status/statusor.h"
#include "formats/onnx/model.h"
#include "formats/onnx/routines/routines.h"
#include "tests/fuzz/check_graph.h"
#include "tests/fuzz/draw.h"

namespace weldnn::fuzz {

// Imports the model at the call's numbers, and evaluates that. It is also
// imported with open sizes, for the hints of some other call. If that graph
// serves this call too, the two must agree.
absl::StatusOr<onnx::Data> RunStage(const onnx::ModelDef& model,
                                    const Feed& feed, Draw& draw);

}  // namespace weldnn::fuzz

#endif  // WELDNN_TESTS_FUZZ_ONNX_STAGE_H_
