#include "api/wasm_compiler.h"

#include <algorithm>

#include "api/compiler_setup.h"
#include "api/phase.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "codegen/backend/wasm_linker.h"
#include "codegen/codegen.h"
#include "passes/pipeline.h"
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
  const CompilerOptions options = ForWasm(requested);
  const Target& target = *options.target;
  WELDNN_ASSIGN_OR_RETURN(
      const prim::FusedGraph fused,
      passes::RunPipeline(graph, ForPasses(options),
                          Phase{"packing weights", options}));

  // With one schedule, the two modules share their weights and their steps.
  WELDNN_ASSIGN_OR_RETURN(
      const codegen::UnlinkedProgram baseline,
      codegen::GenerateForWasm(fused, PortsOf(graph), target,
                               Phase{"generating kernels", options}));
  WELDNN_ASSIGN_OR_RETURN(
      const codegen::UnlinkedProgram relaxed,
      codegen::GenerateForWasm(fused, PortsOf(graph),
                               codegen::WithRelaxedSimd(target),
                               Phase{"generating relaxed kernels", options}));
  WELDNN_ASSIGN_OR_RETURN(const wasm::Module baseline_module,
                          codegen::LinkWasm(baseline.objects));
  WELDNN_ASSIGN_OR_RETURN(const wasm::Module relaxed_module,
                          codegen::LinkWasm(relaxed.objects));
  return wasm::WriteFolder(folder, baseline.program, baseline_module,
                           relaxed_module);
}

}  // namespace weldnn
