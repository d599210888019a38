#include "tools/cli/compiler.h"

#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "absl/strings/numbers.h"
#include "api/weld_compiler.h"
#include "base/status.h"
#include "tools/cli/print.h"
#include "tools/cli/progress.h"

namespace weldnn::cli {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Empty if the environment names none.
std::filesystem::path CacheRoot() {
  using std::filesystem::path;
  if (const path own = Variable("WELDNN_CACHE"); !own.empty()) return own;
  if (const path xdg = Variable("XDG_CACHE_HOME"); xdg.is_absolute())
    return xdg / "weldnn";
  const path home = Variable("HOME");
  return home.empty() ? home : home / ".cache/weldnn";
}

}  // namespace

CacheOptions UsersCache(const CompilerFlags& flags) {
  const std::filesystem::path root = CacheRoot();
  if (!flags.use_cache || root.empty()) return {};
  CacheOptions cache = {.folder = root / "compiled"};
  const std::string_view bytes = Variable("WELDNN_CACHE_BYTES");
  const absl::Status status =
      bytes.empty() || absl::SimpleAtoi(bytes, &cache.max_bytes)
          ? PrepareCache(cache)
          : Invalid("WELDNN_CACHE_BYTES is \"", bytes, "\", not a number");
  if (status.ok()) return cache;
  Notice(absl::StrCat(status.message(), "; going on without a cache"));
  return {};
}

absl::StatusOr<std::vector<Target>> TargetsOf(const CompilerFlags& flags) {
  return FindTargets(flags.targets.empty() ? std::vector<std::string>{"host"}
                                           : flags.targets);
}

absl::StatusOr<CachedProgram> ProgramOf(const Model& model,
                                        const CompilerFlags& flags) {
  // Loading takes all the CPUs, however few a run is to have.
  WELDNN_ASSIGN_OR_RETURN(const auto pool, ThreadPool::Create(0));
  CompilerOptions options = flags.options;
  if (model.compiled) {
    if (!options.fuse || options.strict)
      Notice("--no-fuse and --strict do not change a model that is compiled");
    WELDNN_ASSIGN_OR_RETURN(Program program,
                            model.compiled->ReadForHost(*pool));
    return CachedProgram{std::move(program), true};
  }
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Target> targets, TargetsOf(flags));
  options.target = targets.front();
  ProgressLine progress(options);
  return CompileThroughCache(*model.graph, options, UsersCache(flags), *pool);
}

}  // namespace weldnn::cli
