// The public calls that need the compiler, and so are not in the runtime
// library.

#include "api/sandbox/compile.h"

#include <algorithm>
#include <utility>

#include "api/cache/cache.h"
#include "api/cpp/internals.h"
#include "api/driver/shared_parts.h"
#include "api/driver/weld_file.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "graph/sizes.h"
#include "runtime/timeline.h"
#include "weldnn/context.h"
#include "weldnn/offline.h"

namespace weldnn {
namespace {

CompilerOptions Cancellable(const CompileOptions& options) {
  CompilerOptions compiler = ForCompiler(options);
  compiler.on_progress = [stop = options.cancellation](const Progress&) {
    return stop.cancelled() ? absl::CancelledError("compiling was cancelled")
                            : absl::OkStatus();
  };
  return compiler;
}

absl::StatusOr<CompiledGraph> CompileAt(const Internals::Site& site,
                                        const Graph& graph,
                                        const CompileOptions& options) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<CompiledGraph> {
    if (const Symbols open = SymbolsOf(graph); !open.empty()) {
      return Invalid("the graph's size \"", open.begin()->first,
                     "\" is open, but a CompiledGraph has fixed shapes; run it "
                     "with a Session");
    }
    CompilerOptions compiler = Cancellable(options);
    compiler.compile_threads = site.pool->threads();
    WELDNN_ASSIGN_OR_RETURN(
        Internals::Compiled compiled,
        Internals::Compile(site, graph, compiler, options.cache));
    return std::move(compiled.graph);
  });
}

absl::Status CompileTo(const weld::Destination& destination, const Graph& graph,
                       const std::vector<std::string>& targets,
                       const CompileOptions& options, const FileOptions& file) {
  WELDNN_ASSIGN_OR_RETURN(const auto found, FindTargets(targets));
  return CompileWeld(graph, destination, found, Cancellable(options),
                     options.cache, file);
}

absl::StatusOr<Buffer> Join(absl::Span<const std::string_view> parts) {
  int64_t size = 0;
  for (const std::string_view part : parts) size += std::ssize(part);
  WELDNN_ASSIGN_OR_RETURN(Buffer whole, Buffer::Allocate(size));
  char* next = reinterpret_cast<char*>(whole.mutable_data());
  for (const std::string_view part : parts)
    next = std::ranges::copy(part, next).out;
  return whole;
}

}  // namespace

absl::StatusOr<Internals::Compiled> Internals::Compile(
    const Site& site, const Graph& graph, CompilerOptions options,
    const CacheOptions& cache, SharedParts* shared) {
  const MemoryBudget::Scope scope(site.budget.get());
  options.threads = site.pool->threads();
  options.on_progress =
      [&site, tell = std::move(options.on_progress)](const Progress& progress) {
        if (tell) WELDNN_RETURN_IF_ERROR(tell(progress));
        return CheckNotLost(site.lost);
      };
  WELDNN_RETURN_IF_ERROR(options.on_progress({}));
  if (site.isolation)
    return sandbox::Compile(site, graph, options, cache, shared);
  if (shared != nullptr) {
    WELDNN_ASSIGN_OR_RETURN(SharedParts::Result made,
                            shared->Compile(graph, options, cache, site.pool));
    return Compiled{{std::move(made.executable), site.budget},
                    made.was_cached,
                    /*shares=*/true};
  }
  WELDNN_ASSIGN_OR_RETURN(CachedProgram compiled,
                          CompileThroughCache(graph, options, cache));
  WELDNN_ASSIGN_OR_RETURN(CompiledGraph loaded,
                          Load(site, std::move(compiled.program)));
  return Compiled{std::move(loaded), compiled.was_cached};
}

absl::StatusOr<CompiledGraph> Context::Compile(
    const Graph& graph, const CompileOptions& options) const {
  return CompileAt(Internals::Site(*this), graph, options);
}

absl::Status Context::Build(
    Graph graph, CompileOptions options,
    std::function<void(absl::StatusOr<CompiledGraph>)> done) const {
  if (!done) return Invalid("there is no function to give the graph to");
  return CatchOutOfMemory([&] {
    return timeline_->PostBuild(
        [site = Internals::Site(*this), graph = std::move(graph),
         options = std::move(options), done = std::move(done)]() mutable {
          absl::StatusOr<CompiledGraph> built = CompileAt(site, graph, options);
          graph = {};  // Its weights no longer count when `done` hears of it.
          done(std::move(built));
        });
  });
}

absl::Status CompileToFile(const Graph& graph,
                           const std::filesystem::path& path,
                           const std::vector<std::string>& targets,
                           const CompileOptions& options,
                           const FileOptions& file) {
  return CatchOutOfMemory(
      [&] { return CompileTo(path, graph, targets, options, file); });
}

absl::StatusOr<Buffer> CompileToMemory(const Graph& graph,
                                       const std::vector<std::string>& targets,
                                       const CompileOptions& options,
                                       const FileOptions& file) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<Buffer> {
    absl::StatusOr<Buffer> bytes;
    const weld::Sink keep = [&](absl::Span<const std::string_view> parts) {
      bytes = Join(parts);
      return bytes.status();
    };
    WELDNN_RETURN_IF_ERROR(CompileTo(keep, graph, targets, options, file));
    return bytes;
  });
}

}  // namespace weldnn
