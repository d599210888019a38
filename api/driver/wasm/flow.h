// Turns a model into a wasm::Plan. A session compiles a stage once its inputs
// have come. Here their types are passed through the flow ahead of time.

#ifndef WELDNN_API_DRIVER_WASM_FLOW_H_
#define WELDNN_API_DRIVER_WASM_FLOW_H_

#include "absl/status/statusor.h"
#include "api/driver/wasm/programs.h"
#include "formats/onnx/model.h"
#include "runtime/wasm/plan.h"

namespace weldnn {

// Both leave the plan's variants in `programs`.

// For a model of one stage, whose `first` graph is at its likely sizes.
absl::StatusOr<wasm::Plan> PlanOneStage(const OpenModel& model,
                                        ModelGraph first,
                                        WasmPrograms& programs);

// For one that CutIntoStages cuts. `inputs` lack the weights that a session's
// caller could replace.
absl::StatusOr<wasm::Plan> PlanStages(const onnx::ModelDef& model,
                                      const PortTypes& inputs,
                                      WasmPrograms& programs);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_WASM_FLOW_H_
