// A program that is ready to run.

#ifndef WELDNN_RUNTIME_EXECUTABLE_H_
#define WELDNN_RUNTIME_EXECUTABLE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/memory_budget.h"
#include "runtime/kernel_abi.h"
#include "runtime/program.h"
#include "runtime/sizing.h"
#include "runtime/thread_pool.h"
#include "runtime/workspace_pool.h"
#include "weldnn/buffer.h"
#include "weldnn/cancellation.h"
#include "weldnn/port.h"

namespace weldnn {

// A program's machine code, wherever it lives.
struct Kernels {
  std::vector<KernelFunction> functions;  // One for each step.
  Buffer memory;                          // Keeps them alive, if they need it.
  MemoryBudget::Receipt receipt;
};

// The program's own code, charged to the current budget.
absl::StatusOr<Kernels> LoadKernels(const Program& program);

// What a run on `threads` threads needs, at any alignment.
int64_t WorkspaceBytes(const Sizing& sizing, int threads);
// For an open program, that is at its hints.
inline int64_t WorkspaceBytes(const Program& program, int threads) {
  return WorkspaceBytes(Sizing(program), threads);
}

// Stands between a run and its steps, to time them.
class StepObserver {
 public:
  // Has the step's threads call this for all of its tasks.
  using Share = absl::FunctionRef<void(ThreadPool::Work)>;

  virtual ~StepObserver() = default;

  // Gives `share` the `work`, or some that calls it. False stops the run.
  virtual bool RunStep(int step, ThreadPool::Work work, Share share) = 0;
};

// Any number of threads may run one at once.
class Executable {
 public:
  // Loads the program's own code.
  static absl::StatusOr<std::unique_ptr<Executable>> Load(
      Program program, std::shared_ptr<ThreadPool> pool);

  // For code that is in the process already. Unless it `keeps_workspace`, it
  // has none until a run brings none.
  static absl::StatusOr<std::unique_ptr<Executable>> Create(
      Program program, Kernels kernels, std::shared_ptr<ThreadPool> pool,
      bool keeps_workspace = true);

  const Program& program() const { return program_; }
  int64_t workspace_bytes() const { return workspace_bytes(Sizing(program_)); }
  int64_t workspace_bytes(const Sizing& sizing) const;

  // As CompiledGraph::Run, with a `sizing` of program(). Once `stop` is
  // cancelled no further step starts, and the result is kCancelled.
  absl::Status Run(const Sizing& sizing, absl::Span<const InputBuffer> inputs,
                   absl::Span<const OutputBuffer> outputs,
                   absl::Span<std::byte> workspace = {},
                   StepObserver* observer = nullptr,
                   const Cancellation* stop = nullptr) const;
  // Of a fixed program. For an open one it is an error.
  absl::Status Run(absl::Span<const InputBuffer> inputs,
                   absl::Span<const OutputBuffer> outputs,
                   absl::Span<std::byte> workspace = {},
                   StepObserver* observer = nullptr,
                   const Cancellation* stop = nullptr) const {
    return Run(Sizing(program_), inputs, outputs, workspace, observer, stop);
  }

 private:
  struct Frame;

  Executable(Program program, Kernels kernels,
             std::shared_ptr<ThreadPool> pool);

  absl::Status RunIn(std::byte* workspace, const Sizing& sizing,
                     absl::Span<const InputBuffer> inputs,
                     absl::Span<const OutputBuffer> outputs,
                     StepObserver* observer, const Cancellation* stop) const;
  // False after a stop.
  bool RunAll(const Frame& frame) const;
  bool RunSteps(const Frame& frame, int begin, int end, int64_t turn) const;
  bool RunStep(const Frame& frame, int index, int64_t turn) const;
  void* AddressOf(const Frame& frame, const Argument& argument) const;

  Program program_;
  Kernels kernels_;
  std::shared_ptr<ThreadPool> pool_;
  int64_t table_bytes_;  // In the workspace.
  mutable WorkspacePool workspaces_;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_EXECUTABLE_H_
