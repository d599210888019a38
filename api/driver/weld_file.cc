#include "api/driver/weld_file.h"

#include <algorithm>
#include <utility>

#include "api/cache/cache.h"
#include "api/driver/coverage.h"
#include "api/driver/input_sizes.h"
#include "api/driver/likely_sizes.h"
#include "api/driver/packer.h"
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
  if (names.empty()) return Invalid("the list of targets is empty");
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::vector<Target> targets;
  for (const std::string& name : names) {
    WELDNN_ASSIGN_OR_RETURN(targets.emplace_back(), codegen::FindTarget(name));
  }
  return targets;
}

absl::StatusOr<std::vector<std::string>> CompileWeld(
    const OpenModel& model, ModelGraph first,
    const weld::Destination& destination, const std::vector<Target>& targets,
    CompilerOptions options, const CacheOptions& cache,
    const FileOptions& file) {
  options.threads = std::max(options.threads, kMinStoredThreads);
  const bool is_open = !SymbolsOf(first.ports.inputs).empty();
  passes::WeightStore weights(/*spans_sizes=*/is_open);
  if (is_open || file.compact) options.weights = &weights;
  // What comes from the cache does not tell how its weights were packed.
  const auto compile = [&](const ModelGraph& graph) {
    return Compile(graph, options, file.compact ? CacheOptions() : cache);
  };
  options.target = targets.front();
  WELDNN_ASSIGN_OR_RETURN(Coverage coverage,
                          Cover(model, std::move(first), compile));
  std::vector<Program>& programs = coverage.programs;
  std::vector<weld::Packer> packers;
  for (const Target& target : targets) {
    options.target = target;
    if (&target != &targets.front()) {
      for (const ModelGraph& graph : coverage.graphs) {
        WELDNN_ASSIGN_OR_RETURN(programs.emplace_back(), compile(graph));
      }
    }
    if (!file.compact) continue;
    WELDNN_ASSIGN_OR_RETURN(
        weld::Packer packer,
        CompilePacker(absl::MakeSpan(programs).last(coverage.graphs.size()),
                      options));
    if (!packer.weights.empty()) packers.push_back(std::move(packer));
  }
  WELDNN_RETURN_IF_ERROR(
      weld::Write(destination, programs, {.packers = packers}));
  return std::move(coverage.unserved);
}

absl::Status CompileWeld(const Graph& graph,
                         const weld::Destination& destination,
                         const std::vector<Target>& targets,
                         const CompilerOptions& options,
                         const CacheOptions& cache, const FileOptions& file) {
  const OpenModel model = OpenModelOf(graph);
  WELDNN_ASSIGN_OR_RETURN(ModelGraph first, AtLikelySizes(model));
  return CompileWeld(model, std::move(first), destination, targets, options,
                     cache, file)
      .status();
}

}  // namespace weldnn
