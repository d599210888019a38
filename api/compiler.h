// The whole compiler: passes, then code generation. Internal; users go through
// weldnn/context.h and weldnn/offline.h.

#ifndef WELDNN_API_COMPILER_H_
#define WELDNN_API_COMPILER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/prim/target.h"
#include "runtime/program.h"

namespace weldnn {

struct Progress {
  std::string_view phase;  // Such as "generating kernels".
  size_t done;
  size_t total;
};

struct CompilerOptions {
  // Off, each operator gets kernels of its own.
  bool fuse = true;
  // On, every convolution is a plain sum of products, never Winograd's.
  bool strict = false;
  // How many threads the tasks are cut for. Any number gives the same bits.
  int threads = 1;
  std::optional<Target> target;  // By default, the host.
  // Lets a run write the first output over the first input, which has its type.
  bool in_place = false;

  // These do not change the program.
  int compile_threads = 0;  // 0 is all the usable CPUs.
  // Called by one thread at a time. An error ends compiling.
  std::function<absl::Status(const Progress&)> on_progress;
};

absl::StatusOr<Program> CompileProgram(const Graph& graph,
                                       const CompilerOptions& options);

enum class Stage : uint8_t { kGraph, kMlir, kLlvm, kAssembly };

// The graph at that stage of compilation, as text.
absl::StatusOr<std::string> CompileToText(const Graph& graph,
                                          const CompilerOptions& options,
                                          Stage stage);

}  // namespace weldnn

#endif  // WELDNN_API_COMPILER_H_
