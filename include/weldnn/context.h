// Compiling or loading a graph, and running it.
//
//   WELDNN_ASSIGN_OR_RETURN(Context context, Context::Create());
//   WELDNN_ASSIGN_OR_RETURN(CompiledGraph model, context.Compile(graph));
//   std::vector<float> x = ..., y(1000);
//   WELDNN_RETURN_IF_ERROR(model.Run({{"x", x}}, {{"y", y}}));
//
// All but Compile and Build is in the runtime library too.

#ifndef WELDNN_CONTEXT_H_
#define WELDNN_CONTEXT_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/cancellation.h"
#include "weldnn/device_tensor.h"
#include "weldnn/port.h"
#include "weldnn/tensor.h"

namespace weldnn {

class Executable;
struct Graph;
struct Internals;
struct Isolation;
class MemoryBudget;
class ThreadPool;
class Timeline;

// For compiling in a helper process that can reach no file and no network;
// see docs/embedding.md. A build then fails with kResourceExhausted or
// kDeadlineExceeded beyond these limits, with kAborted if the helper dies, and
// with kUnimplemented if there can be none.
struct IsolationOptions {
  // The helper's memory, with the packed weights: from 64 MiB to 1 TiB.
  int64_t max_bytes = int64_t{8} << 30;
  // For each program that it compiles: from 1 ms to 24 hours.
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
  // Its program. Empty: `weldnn-helper`, beside the file that holds WeldNN.
  std::filesystem::path helper;
};

struct ContextOptions {
  // For running and for compiling, with the calling thread counted. 0 is as
  // many as the process may use, by its affinity and cgroup quota. Results do
  // not depend on the number.
  int threads = 0;
  // Caps the context's tensors, compiled graphs and queued work. 0 is no cap.
  int64_t max_bytes = 0;
  // Left out, the compiler runs in this process.
  std::optional<IsolationOptions> isolation;
};

struct CacheOptions {
  // Empty: no cache. It is created if need be, and only its owner may be able
  // to write to it, since it holds native code.
  std::filesystem::path folder;
  int64_t max_bytes = int64_t{2} << 30;
};

enum class Precision : uint8_t { kFloat32, kBFloat16 };

struct CompileOptions {
  // Off, each operator gets kernels of its own.
  bool fuse = true;
  // On, every convolution is a plain sum of products. Winograd's algorithm is
  // quicker, but rounds more, and spreads a NaN over a whole tile.
  bool strict = false;
  CacheOptions cache;
  // Ends compiling after the current kernels, with kCancelled.
  Cancellation cancellation;
  // What the factors of float32 convolutions and matmuls may be rounded to,
  // where the CPU has instructions that make that quicker.
  Precision precision = Precision::kFloat32;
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
  friend struct Internals;
  CompiledGraph(std::shared_ptr<const Executable> executable,
                std::shared_ptr<const MemoryBudget> owner)
      : executable_(std::move(executable)), owner_(std::move(owner)) {}

  std::shared_ptr<const Executable> executable_;
  std::shared_ptr<const MemoryBudget> owner_;  // Stands for its context.
};

// The threads that its graphs run on, which use no CPU while idle, and a
// timeline. Copies share them. Any number of threads may use a context at once.
class Context {
 public:
  static absl::StatusOr<Context> Create(const ContextOptions& options = {});

  int threads() const;
  // What counts against max_bytes.
  int64_t used_bytes() const;

  absl::StatusOr<CompiledGraph> Compile(
      const Graph& graph, const CompileOptions& options = {}) const;

  // Maps a .weld file, which is native code and must be trusted as such.
  absl::StatusOr<CompiledGraph> Load(const std::filesystem::path& path) const;
  // The same from a file's bytes. It shares them if they are aligned to
  // Buffer::kAlignment, and then they must not change; otherwise it copies
  // them.
  absl::StatusOr<CompiledGraph> LoadFromMemory(const Buffer& bytes) const;

  // The rest is WebNN's MLContext, which docs/embedding.md describes. A call
  // checks its arguments and returns at once. Only if it returns OK is `done`
  // called, once, on a thread of the context's.

  // Compiles beside the timeline, one graph after another.
  absl::Status Build(
      Graph graph, CompileOptions options,
      std::function<void(absl::StatusOr<CompiledGraph>)> done) const;

  // It holds zeros.
  absl::StatusOr<DeviceTensor> CreateTensor(const TensorType& type,
                                            TensorUsage usage = {}) const;
  // It holds a copy of `bytes`, and serves only as a graph's constant.
  absl::StatusOr<DeviceTensor> CreateConstantTensor(
      const TensorType& type, absl::Span<const std::byte> bytes) const;
  // Of a constant tensor, for GraphBuilder::Constant.
  absl::StatusOr<Tensor> ValueOf(const DeviceTensor& constant) const;

  // These three take effect in the order in which they are called. Write has
  // copied `bytes` when it returns.
  absl::Status Write(const DeviceTensor& tensor,
                     absl::Span<const std::byte> bytes) const;
  absl::Status Dispatch(const CompiledGraph& graph,
                        const NamedDeviceTensors& inputs,
                        const NamedDeviceTensors& outputs) const;
  absl::Status Read(const DeviceTensor& tensor,
                    std::function<void(absl::StatusOr<Buffer>)> done) const;

  // Fails what is pending and all later calls, with kFailedPrecondition. The
  // end of the last copy does so too, and waits for the callbacks.
  void Lose() const;

 private:
  friend struct Internals;
  Context(std::shared_ptr<ThreadPool> pool,
          std::shared_ptr<Isolation> isolation,
          std::shared_ptr<Timeline> timeline)
      : pool_(std::move(pool)),
        isolation_(std::move(isolation)),
        timeline_(std::move(timeline)) {}

  std::shared_ptr<ThreadPool> pool_;
  std::shared_ptr<Isolation> isolation_;  // May be null.
  std::shared_ptr<Timeline> timeline_;
};

}  // namespace weldnn

#endif  // WELDNN_CONTEXT_H_
