// Compiles a model into the files that a web page loads; see
// docs/webassembly.md.

#ifndef WELDNN_API_DRIVER_WASM_FOLDER_H_
#define WELDNN_API_DRIVER_WASM_FOLDER_H_

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/driver.h"
#include "api/driver/model.h"

namespace weldnn {

inline constexpr std::string_view kWasmTargetName = "wasm";

// The options that the module without relaxed SIMD is compiled with.
CompilerOptions ForWasm(CompilerOptions options);

// These give the valid calls that were found, and got no program. No other
// thread may be compiling meanwhile.
using Unserved = absl::StatusOr<std::vector<std::string>>;

// `first` is the model's graph at its likely sizes.
Unserved CompileWasm(const OpenModel& model, ModelGraph first,
                     const std::filesystem::path& folder,
                     const CompilerOptions& options);
// For a model that onnx::CutIntoStages cuts.
Unserved CompileStagesToWasm(const onnx::ModelDef& model,
                             const PortTypes& inputs,
                             const std::filesystem::path& folder,
                             const CompilerOptions& options);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_WASM_FOLDER_H_
