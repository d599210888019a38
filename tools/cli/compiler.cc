#include "tools/cli/compiler.h"

#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "absl/strings/numbers.h"
#include "api/driver/weld_file.h"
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

absl::StatusOr<Internals::Compiled> Prepare(const Context& context,
                                            const Model& model,
                                            const CompilerFlags& flags) {
  const Internals::Site site(context);
  CompilerOptions options = flags.options;
  if (model.compiled) {
    if (!options.fuse || options.strict)
      Notice("--no-fuse and --strict do not change a model that is compiled");
    WELDNN_ASSIGN_OR_RETURN(CompiledGraph loaded,
                            Internals::Load(site, *model.compiled));
    return Internals::Compiled{std::move(loaded), /*was_cached=*/true};
  }
  ProgressLine progress(options);
  return Internals::Compile(site, *model.graph, options, UsersCache(flags));
}

absl::StatusOr<Program> CompileForTarget(const Graph& graph,
                                         const CompilerFlags& flags) {
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Target> targets, TargetsOf(flags));
  CompilerOptions options = flags.options;
  options.target = targets.front();
  ProgressLine progress(options);
  WELDNN_ASSIGN_OR_RETURN(
      CachedProgram compiled,
      CompileThroughCache(graph, options, UsersCache(flags)));
  return std::move(compiled.program);
}

}  // namespace weldnn::cli
