#include "tools/cli/loading/compiler.h"

#include "api/driver/weld_file.h"
#include "base/status.h"
#include "tools/cli/print.h"
#include "tools/cli/progress.h"

namespace weldnn::cli {

CacheOptions CacheOf(const CompilerFlags& flags) {
  if (!flags.use_cache) return {};
  const absl::StatusOr<CacheOptions> cache = UsersCache();
  if (cache.ok()) return *cache;
  Notice(absl::StrCat(cache.status().message(), "; going on without a cache"));
  return {};
}

absl::StatusOr<std::vector<Target>> TargetsOf(const CompilerFlags& flags) {
  return FindTargets(flags.targets.empty() ? std::vector<std::string>{"host"}
                                           : flags.targets);
}

absl::StatusOr<Program> CompileForTarget(const ModelGraph& model,
                                         const CompilerFlags& flags) {
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Target> targets, TargetsOf(flags));
  CompilerOptions options = flags.options;
  options.target = targets.front();
  options.ports = model.ports;
  ProgressLine progress(options);
  WELDNN_ASSIGN_OR_RETURN(
      CachedProgram compiled,
      CompileThroughCache(model.graph, options, CacheOf(flags)));
  return std::move(compiled.program);
}

}  // namespace weldnn::cli
