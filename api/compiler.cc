#include "api/compiler.h"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "api/in_place.h"
#include "base/status.h"
#include "codegen/codegen.h"
#include "passes/pipeline.h"
#include "runtime/cpu_count.h"
#include "runtime/thread_pool.h"

namespace weldnn {
namespace {

// Threads of its own, so that compiling never holds up a graph that is running.
// LLVM's state for each of them ends with them.
absl::Status RunOnThreads(int threads, size_t count, Job job) {
  if (threads == 1 || count <= 1) return RunInTurn(count, job);
  WELDNN_ASSIGN_OR_RETURN(
      const auto pool,
      ThreadPool::Create(static_cast<int>(std::min<size_t>(threads, count))));
  std::vector<absl::Status> statuses(count);
  std::atomic<size_t> next = 0;
  pool->ParallelFor(pool->threads(),
                    [&](int /*thread*/, int64_t /*begin*/, int64_t /*end*/) {
                      for (size_t i = next++; i < count; i = next++)
                        statuses[i] = job(i);
                    });
  return RunInTurn(count, [&](size_t i) { return statuses[i]; });
}

Program PortsOf(const Graph& graph) {
  Program program;
  for (const auto& [name, value] : graph.inputs)
    program.inputs.push_back({name, graph.values[value].type});
  for (const auto& [name, value] : graph.outputs)
    program.outputs.push_back({name, graph.values[value].type});
  return program;
}

passes::PipelineOptions ForPasses(const CompilerOptions& options) {
  return {.fusion = {options.target.value_or(codegen::HostTarget()),
                     options.threads, options.fuse},
          .allow_winograd = !options.strict};
}

}  // namespace

absl::StatusOr<Program> CompileProgram(const Graph& graph,
                                       const CompilerOptions& options) {
  // A run on one thread is no reason to wait longer for the compiler.
  const auto run_jobs = [](size_t count, Job job) {
    return RunOnThreads(UsableCpuCount(), count, job);
  };
  const passes::PipelineOptions pipeline = ForPasses(options);
  WELDNN_ASSIGN_OR_RETURN(const prim::FusedGraph fused,
                          passes::RunPipeline(graph, pipeline, run_jobs));
  WELDNN_ASSIGN_OR_RETURN(
      Program program,
      codegen::GenerateProgram(fused, PortsOf(graph), pipeline.fusion.target,
                               run_jobs));
  if (options.in_place) AllowInPlace(fused, /*input=*/0, /*output=*/0, program);
  return program;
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
