#include "api/driver/wasm_folder.h"

#include <algorithm>

#include "base/status.h"
#include "codegen/backend/targets.h"
#include "codegen/backend/wasm_linker.h"
#include "codegen/codegen.h"
#include "runtime/wasm/writer.h"

namespace weldnn {

CompilerOptions ForWasm(CompilerOptions options) {
  // Only the page knows how many threads it wants.
  constexpr int kMinThreads = 4;
  options.threads = std::max(options.threads, kMinThreads);
  options.target = codegen::WasmTarget();
  return options;
}

absl::Status CompileWasm(const Graph& graph,
                         const std::filesystem::path& folder,
                         const CompilerOptions& requested) {
  WELDNN_ASSIGN_OR_RETURN(const Compilation compilation,
                          Compilation::Start(graph, ForWasm(requested)));
  WELDNN_ASSIGN_OR_RETURN(const codegen::UnlinkedProgram baseline,
                          compilation.GenerateForWasm(/*relaxed_simd=*/false));
  WELDNN_ASSIGN_OR_RETURN(const codegen::UnlinkedProgram relaxed,
                          compilation.GenerateForWasm(/*relaxed_simd=*/true));
  WELDNN_ASSIGN_OR_RETURN(const wasm::Module baseline_module,
                          codegen::LinkWasm(baseline.objects));
  WELDNN_ASSIGN_OR_RETURN(const wasm::Module relaxed_module,
                          codegen::LinkWasm(relaxed.objects));
  return wasm::WriteFolder(folder, baseline.program, baseline_module,
                           relaxed_module);
}

}  // namespace weldnn
