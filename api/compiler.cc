#include "api/compiler.h"

#include "api/compiler_setup.h"
#include "api/phase.h"
#include "base/status.h"
#include "codegen/codegen.h"
#include "passes/pipeline.h"

namespace weldnn {

absl::StatusOr<Program> CompileProgram(const Graph& graph,
                                       const CompilerOptions& options) {
  const passes::PipelineOptions pipeline = ForPasses(options);
  WELDNN_ASSIGN_OR_RETURN(
      const prim::FusedGraph fused,
      passes::RunPipeline(graph, pipeline, Phase{"packing weights", options}));
  Program ports = PortsOf(graph);
  if (options.in_place) ports.in_place = {.input = 0, .output = 0};
  return codegen::GenerateProgram(fused, std::move(ports),
                                  pipeline.fusion.target,
                                  Phase{"generating kernels", options});
}

absl::StatusOr<std::string> CompileToText(const Graph& graph,
                                          const CompilerOptions& options,
                                          Stage stage) {
  const passes::PipelineOptions pipeline = ForPasses(options);
  WELDNN_ASSIGN_OR_RETURN(const prim::FusedGraph fused,
                          passes::RunPipeline(graph, pipeline, RunInTurn));
  if (stage == Stage::kGraph) return ToString(fused);
  using codegen::Language;
  const Language language = stage == Stage::kMlir   ? Language::kMlir
                            : stage == Stage::kLlvm ? Language::kLlvm
                                                    : Language::kAssembly;
  return codegen::PrintKernels(fused, PortsOf(graph), pipeline.fusion.target,
                               language);
}

}  // namespace weldnn
