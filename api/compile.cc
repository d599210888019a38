// The public calls that need the compiler, and so are not in the runtime
// library.

#include <utility>

#include "api/cache.h"
#include "api/weld_compiler.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "runtime/timeline.h"
#include "weldnn/context.h"
#include "weldnn/offline.h"

namespace weldnn {
namespace {

CompilerOptions ForCompiler(const CompileOptions& options,
                            const Cancellation& lost = {}) {
  return {.fuse = options.fuse,
          .strict = options.strict,
          .on_progress = [stop = options.cancellation, lost](const Progress&) {
            return stop.cancelled()
                       ? absl::CancelledError("compiling was cancelled")
                       : CheckNotLost(lost);
          }};
}

// What compiling needs of a context. A queued build must not keep the context
// itself alive.
struct Site {
  std::shared_ptr<ThreadPool> pool;
  std::shared_ptr<MemoryBudget> budget;
  Cancellation lost;

  absl::StatusOr<std::shared_ptr<const Executable>> Compile(
      const Graph& graph, const CompileOptions& options) const {
    const MemoryBudget::Scope scope(budget.get());
    CompilerOptions compiler = ForCompiler(options, lost);
    compiler.threads = compiler.compile_threads = pool->threads();
    WELDNN_RETURN_IF_ERROR(compiler.on_progress({}));
    WELDNN_ASSIGN_OR_RETURN(
        CachedProgram compiled,
        CompileThroughCache(graph, compiler, options.cache, *pool));
    return Executable::Load(std::move(compiled.program), pool);
  }
};

}  // namespace

absl::StatusOr<CompiledGraph> Context::Compile(
    const Graph& graph, const CompileOptions& options) const {
  const Site site = {pool_, timeline_->budget(), timeline_->lost()};
  WELDNN_ASSIGN_OR_RETURN(auto executable, CatchOutOfMemory([&] {
                            return site.Compile(graph, options);
                          }));
  return CompiledGraph(std::move(executable), site.budget);
}

absl::Status Context::Build(
    Graph graph, CompileOptions options,
    std::function<void(absl::StatusOr<CompiledGraph>)> done) const {
  if (!done) return Invalid("there is no function to give the graph to");
  return CatchOutOfMemory([&] {
    return timeline_->PostBuild(
        [site = Site{pool_, timeline_->budget(), timeline_->lost()},
         graph = std::move(graph), options = std::move(options),
         done = std::move(done)]() mutable {
          auto executable =
              CatchOutOfMemory([&] { return site.Compile(graph, options); });
          graph = {};  // Its weights no longer count when `done` hears of it.
          if (!executable.ok()) return done(executable.status());
          done(CompiledGraph(*std::move(executable), site.budget));
        });
  });
}

absl::Status CompileToFile(const Graph& graph,
                           const std::filesystem::path& path,
                           const std::vector<std::string>& targets,
                           const CompileOptions& options) {
  return CatchOutOfMemory([&]() -> absl::Status {
    WELDNN_ASSIGN_OR_RETURN(const auto found, FindTargets(targets));
    return CompileWeld(graph, path, found, ForCompiler(options), options.cache);
  });
}

}  // namespace weldnn
