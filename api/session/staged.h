// Runs an ONNX model that is cut into stages. Each stage has a session of its
// own, and they share their weights, kernels and workspaces.

#ifndef WELDNN_API_SESSION_STAGED_H_
#define WELDNN_API_SESSION_STAGED_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "api/session/compiling_planner.h"
#include "formats/onnx/flow/flow.h"

namespace weldnn {

// `name` is that of the model's file, for errors.
absl::StatusOr<std::unique_ptr<Stages>> StartStages(
    const Context& context, onnx::Flow flow, const ModelSignature& signature,
    const std::string& name, const CompilingSettings& settings);

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_STAGED_H_
