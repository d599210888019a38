// What the CLI, the norm descriptors and dynamic graphs ask of a Context beyond
// its public calls, which are built on these.

#ifndef WELDNN_API_CPP_INTERNALS_H_
#define WELDNN_API_CPP_INTERNALS_H_

#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "runtime/program.h"
#include "weldnn/context.h"

namespace weldnn {

struct CompilerOptions;
class SharedParts;
namespace sandbox {
class Helper;
}
namespace weld {
class Reader;
}

// What a context has if it compiles in another process; see api/sandbox/.
struct Isolation {
  const IsolationOptions options;
  std::mutex mutex;
  std::shared_ptr<sandbox::Helper> idle;  // Kept for the next build.
};

// Whether no other graph should be tried in place of one that failed so.
inline bool EndsCompiling(const absl::Status& status) {
  return absl::IsCancelled(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsAborted(status);
}

struct Internals {
  // What loading and compiling need of a context. Queued work holds this, since
  // it must not keep the context itself alive.
  struct Site {
    explicit Site(const Context& context);

    std::shared_ptr<ThreadPool> pool;
    std::shared_ptr<MemoryBudget> budget;
    Cancellation lost;
    std::shared_ptr<Isolation> isolation;  // Null: it compiles in this process.
  };

  struct Compiled {
    CompiledGraph graph;
    bool was_cached;
    bool shares = false;  // Then it keeps no workspace.
  };

  // For the site's threads, whatever `options` say of those.
  static absl::StatusOr<Compiled> Compile(const Site& site, const Graph& graph,
                                          CompilerOptions options,
                                          const CacheOptions& cache = {},
                                          SharedParts* shared = nullptr);

  // The bytes of a .weld file, which are charged to the site if they are
  // copied.
  static absl::StatusOr<weld::Reader> OpenInMemory(const Site& site,
                                                   const Buffer& bytes);

  // As Compiled::shares.
  static absl::StatusOr<CompiledGraph> Load(const Site& site, Program program,
                                            bool shares = false);

  static const Executable& ExecutableOf(const CompiledGraph& graph) {
    return *graph.executable_;
  }
  static bool IsIsolated(const Context& context) {
    return context.isolation_ != nullptr;
  }
  static Timeline& TimelineOf(const Context& context) {
    return *context.timeline_;
  }
};

}  // namespace weldnn

#endif  // WELDNN_API_CPP_INTERNALS_H_
