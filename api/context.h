// Compiling a graph, and running it.
//
//   WELDNN_ASSIGN_OR_RETURN(Context context, Context::Create());
//   WELDNN_ASSIGN_OR_RETURN(CompiledGraph model, context.Compile(graph));
//   std::vector<float> x = ..., y(1000);
//   WELDNN_RETURN_IF_ERROR(model.Run({{"x", x}}, {{"y", y}}));

#ifndef WELDNN_API_CONTEXT_H_
#define WELDNN_API_CONTEXT_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/tensor.h"
#include "graph/graph.h"
#include "runtime/port.h"

namespace weldnn {

class Executable;
class ThreadPool;

struct ContextOptions {
  // Counts the thread that calls Run. 0 is as many as the process may use, by
  // its affinity and cgroup quota. Results do not depend on the number.
  int threads = 0;
};

struct CompileOptions {
  // Off, each operator gets kernels of its own.
  bool fuse = true;
  // On, every convolution is a plain sum of products. Winograd's algorithm is
  // quicker, but rounds more, and spreads a NaN over a whole tile.
  bool strict = false;
};

struct RunOptions {
  // At least workspace_bytes(), at any alignment, for this run alone. Its
  // contents matter neither before nor after. Left out, the run borrows one
  // that the graph keeps.
  std::span<std::byte> workspace;
};

using NamedTensors = std::map<std::string, Tensor>;

// Machine code and packed weights. Copies are cheap and share them. It needs
// neither the Graph nor the Context that it came from, and any number of
// threads may run it at once.
class CompiledGraph {
 public:
  absl::Span<const Port> inputs() const;
  absl::Span<const Port> outputs() const;

  // The memory that one run needs beside its inputs and outputs.
  int64_t workspace_bytes() const;

  // Takes one buffer for each input and output, in any order. Inputs may
  // overlap each other; nothing else may overlap. After an error, no output has
  // been written.
  //
  // Allocates nothing, except for one more workspace when more runs borrow one
  // at once than ever before.
  absl::Status Run(absl::Span<const InputBuffer> inputs,
                   absl::Span<const OutputBuffer> outputs,
                   const RunOptions& options = {}) const;

  // The same, into outputs that it allocates.
  absl::StatusOr<NamedTensors> Run(const NamedTensors& inputs) const;

 private:
  friend class Context;
  explicit CompiledGraph(std::shared_ptr<const Executable> executable)
      : executable_(std::move(executable)) {}

  std::shared_ptr<const Executable> executable_;
};

// The threads that its graphs run on, which use no CPU while idle. Copies share
// them. Any number of threads may use a context at once.
class Context {
 public:
  static absl::StatusOr<Context> Create(const ContextOptions& options = {});

  int threads() const;

  absl::StatusOr<CompiledGraph> Compile(
      const Graph& graph, const CompileOptions& options = {}) const;

 private:
  friend class Normalization;
  explicit Context(std::shared_ptr<ThreadPool> pool) : pool_(std::move(pool)) {}

  std::shared_ptr<ThreadPool> pool_;
};

}  // namespace weldnn

#endif  // WELDNN_API_CONTEXT_H_
