#include "api/driver/weld_file.h"

#include <algorithm>
#include <utility>

#include "api/cache/cache.h"
#include "api/driver/coverage.h"
#include "api/driver/input_sizes.h"
#include "api/driver/likely_sizes.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "passes/pack/weight_store.h"

namespace weldnn {
namespace {

absl::StatusOr<Program> Compile(const ModelGraph& model,
                                CompilerOptions options,
                                const CacheOptions& cache) {
  options.ports = model.ports;
  WELDNN_ASSIGN_OR_RETURN(CachedProgram compiled,
                          CompileThroughCache(model.graph, options, cache));
  return std::move(compiled.program);
}

}  // namespace

absl::StatusOr<std::vector<Target>> FindTargets(
    std::vector<std::string> names) {
  if (names.empty()) return Invalid("there is no target, but must be one");
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::vector<Target> targets;
  for (const std::string& name : names) {
    WELDNN_ASSIGN_OR_RETURN(targets.emplace_back(), codegen::FindTarget(name));
  }
  return targets;
}

absl::StatusOr<std::vector<std::string>> CompileWeld(
    const OpenModel& model, ModelGraph first, const weld::Destination& file,
    const std::vector<Target>& targets, CompilerOptions options,
    const CacheOptions& cache) {
  options.threads = std::max(options.threads, kMinStoredThreads);
  passes::WeightStore weights;
  if (!SymbolsOf(first.ports.inputs).empty()) options.weights = &weights;
  options.target = targets.front();
  const auto compile = [&](const ModelGraph& graph) {
    return Compile(graph, options, cache);
  };
  WELDNN_ASSIGN_OR_RETURN(Coverage coverage,
                          Cover(model, std::move(first), compile));
  std::vector<Program>& programs = coverage.programs;
  for (const Target& target : absl::MakeSpan(targets).subspan(1)) {
    options.target = target;
    for (const ModelGraph& graph : coverage.graphs) {
      WELDNN_ASSIGN_OR_RETURN(programs.emplace_back(), compile(graph));
    }
  }
  WELDNN_RETURN_IF_ERROR(weld::Write(file, programs));
  return std::move(coverage.unserved);
}

absl::Status CompileWeld(const Graph& graph, const weld::Destination& file,
                         const std::vector<Target>& targets,
                         const CompilerOptions& options,
                         const CacheOptions& cache) {
  const OpenModel model = OpenModelOf(graph);
  WELDNN_ASSIGN_OR_RETURN(ModelGraph first, AtLikelySizes(model));
  return CompileWeld(model, std::move(first), file, targets, options, cache)
      .status();
}

}  // namespace weldnn
