// Compiles a graph into the files that a web page loads; see
// docs/webassembly.md.

#ifndef WELDNN_API_DRIVER_WASM_FOLDER_H_
#define WELDNN_API_DRIVER_WASM_FOLDER_H_

#include <filesystem>
#include <string_view>

#include "absl/status/status.h"
#include "api/driver/driver.h"
#include "graph/graph.h"

namespace weldnn {

inline constexpr std::string_view kWasmTargetName = "wasm";

// The options that the module without relaxed SIMD is compiled with.
CompilerOptions ForWasm(CompilerOptions options);

// No other thread may be compiling meanwhile.
absl::Status CompileWasm(const Graph& graph,
                         const std::filesystem::path& folder,
                         const CompilerOptions& requested);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_WASM_FOLDER_H_
