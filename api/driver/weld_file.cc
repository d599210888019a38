#include "api/driver/weld_file.h"

#include <algorithm>
#include <utility>

#include "api/cache/cache.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "runtime/weld/writer.h"

namespace weldnn {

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

absl::Status CompileWeld(const Graph& graph, const std::filesystem::path& path,
                         const std::vector<Target>& targets,
                         CompilerOptions options, const CacheOptions& cache) {
  options.threads = std::max(options.threads, kMinStoredThreads);
  std::vector<Program> programs;
  for (const Target& target : targets) {
    options.target = target;
    WELDNN_ASSIGN_OR_RETURN(CachedProgram compiled,
                            CompileThroughCache(graph, options, cache));
    programs.push_back(std::move(compiled.program));
  }
  return weld::Write(path, programs);
}

}  // namespace weldnn
