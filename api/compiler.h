// The whole compiler: passes, then code generation. Internal; users go through
// api/context.h.

#ifndef WELDNN_API_COMPILER_H_
#define WELDNN_API_COMPILER_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "runtime/program.h"

namespace weldnn {

struct CompilerOptions {
  // Off, each operator gets kernels of its own.
  bool fuse = true;
  // How many threads compile, and how many the tasks are cut for. A program
  // gives the same bits on any number.
  int threads = 1;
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
