#include "api/driver/wasm/folder.h"

#include <algorithm>
#include <utility>

#include "api/driver/input_sizes.h"
#include "api/driver/phase.h"
#include "api/driver/wasm/flow.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "codegen/backend/wasm_linker.h"
#include "codegen/codegen.h"
#include "passes/pack/weight_store.h"
#include "runtime/wasm/writer.h"

namespace weldnn {
namespace {

// Both modules have the same weights and steps.
Unserved Write(const std::filesystem::path& folder, wasm::Plan plan,
               WasmPrograms programs) {
  const CompilerOptions& options = programs.options;
  WELDNN_ASSIGN_OR_RETURN(
      codegen::UnlinkedPrograms baseline,
      codegen::GenerateForWasm(programs.outlines, *options.target,
                               Phase{"generating kernels", options}));
  WELDNN_ASSIGN_OR_RETURN(
      const codegen::UnlinkedPrograms relaxed,
      codegen::GenerateForWasm(programs.outlines,
                               codegen::WithRelaxedSimd(*options.target),
                               Phase{"generating relaxed kernels", options}));
  WELDNN_ASSIGN_OR_RETURN(const wasm::Module baseline_module,
                          codegen::LinkWasm(baseline.objects));
  WELDNN_ASSIGN_OR_RETURN(const wasm::Module relaxed_module,
                          codegen::LinkWasm(relaxed.objects));
  plan.variants = std::move(programs.variants);
  for (size_t i = 0; i < plan.variants.size(); ++i)
    plan.variants[i].program = std::move(baseline.programs[i]);
  WELDNN_RETURN_IF_ERROR(
      wasm::WriteFolder(folder, plan, baseline_module, relaxed_module));
  return std::move(programs.unserved);
}

}  // namespace

CompilerOptions ForWasm(CompilerOptions options) {
  // Only the page knows how many threads it wants.
  constexpr int kMinThreads = 4;
  options.threads = std::max(options.threads, kMinThreads);
  options.target = codegen::WasmTarget();
  return options;
}

Unserved CompileWasm(const OpenModel& model, ModelGraph first,
                     const std::filesystem::path& folder,
                     const CompilerOptions& options) {
  WasmPrograms programs = {ForWasm(options)};
  passes::WeightStore weights;
  if (!SymbolsOf(first.ports.inputs).empty())
    programs.options.weights = &weights;
  WELDNN_ASSIGN_OR_RETURN(wasm::Plan plan,
                          PlanOneStage(model, std::move(first), programs));
  return Write(folder, std::move(plan), std::move(programs));
}

Unserved CompileStagesToWasm(const onnx::ModelDef& model,
                             const PortTypes& inputs,
                             const std::filesystem::path& folder,
                             const CompilerOptions& options) {
  WasmPrograms programs = {ForWasm(options)};
  passes::WeightStore weights;
  programs.options.weights = &weights;
  WELDNN_ASSIGN_OR_RETURN(wasm::Plan plan, PlanStages(model, inputs, programs));
  return Write(folder, std::move(plan), std::move(programs));
}

}  // namespace weldnn
