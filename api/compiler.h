// The whole compiler: passes, then code generation. Internal; users go through
// api/context.h.

#ifndef WELDNN_API_COMPILER_H_
#define WELDNN_API_COMPILER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/prim/target.h"
#include "runtime/program.h"

namespace weldnn {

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
