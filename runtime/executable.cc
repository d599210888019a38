#include "runtime/executable.h"

#include <array>
#include <cstring>
#include <iterator>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/status.h"
#include "runtime/binding.h"
#include "runtime/code_loader.h"
#include "runtime/float_mode.h"
#include "runtime/perf_map.h"

namespace weldnn {
namespace {

// A run keeps a table of addresses: the ports', then the current step's
// arguments. It is on the stack, or after the scratch areas if it is larger
// than this.
constexpr int64_t kMaxStackTable = 512;

// About what a Step holds.
constexpr int64_t kStepBytes = 512;

int64_t TableSize(const Program& program) {
  return std::ssize(program.inputs) + std::ssize(program.outputs) +
         MostArguments(program);
}

std::byte* AlignUp(std::byte* address) {
  return address + (-reinterpret_cast<uintptr_t>(address) % Buffer::kAlignment);
}

}  // namespace

int64_t WorkspaceBytes(const Program& program, int threads) {
  int64_t bytes = program.arena_bytes + threads * program.scratch_bytes;
  if (const int64_t table = TableSize(program); table > kMaxStackTable) {
    bytes += table * int64_t{sizeof(void*)};
  }
  return bytes == 0 ? 0 : bytes + Buffer::kAlignment;  // Room to align it.
}

// The state of one run.
struct Executable::Frame {
  std::byte* arena;
  std::byte* scratch;
  void* const* inputs;
  void* const* outputs;
  void** arguments;
  absl::Span<std::chrono::nanoseconds> step_times;
  const Cancellation* stop;
};

Executable::Executable(Program program, Kernels kernels,
                       std::shared_ptr<ThreadPool> pool)
    : program_(std::move(program)),
      kernels_(std::move(kernels)),
      pool_(std::move(pool)),
      workspace_bytes_(WorkspaceBytes(program_, pool_->threads())),
      table_in_workspace_(TableSize(program_) > kMaxStackTable),
      workspaces_(workspace_bytes_) {}

absl::StatusOr<Kernels> LoadKernels(const Program& program) {
  Kernels kernels;
  if (MemoryBudget* budget = MemoryBudget::Current()) {
    WELDNN_ASSIGN_OR_RETURN(
        kernels.receipt,
        budget->Charge(2 * std::ssize(program.code) +
                       kStepBytes * std::ssize(program.steps)));
  }
  WELDNN_ASSIGN_OR_RETURN(kernels.memory, LoadCode(program.code));
  for (const Step& step : program.steps) {
    if (step.entry < 0 || step.entry >= kernels.memory.size()) {
      return Invalid("step ", kernels.functions.size(), " starts at byte ",
                     step.entry, ", but the code has ", kernels.memory.size());
    }
    kernels.functions.push_back(reinterpret_cast<KernelFunction>(
        kernels.memory.mutable_data() + step.entry));
  }
  AnnounceToPerf(program, kernels.memory);
  return kernels;
}

absl::StatusOr<std::unique_ptr<Executable>> Executable::Load(
    Program program, std::shared_ptr<ThreadPool> pool) {
  WELDNN_ASSIGN_OR_RETURN(Kernels kernels, LoadKernels(program));
  return Create(std::move(program), std::move(kernels), std::move(pool));
}

absl::StatusOr<std::unique_ptr<Executable>> Executable::Create(
    Program program, Kernels kernels, std::shared_ptr<ThreadPool> pool,
    bool keeps_workspace) {
  std::unique_ptr<Executable> executable(
      new Executable(std::move(program), std::move(kernels), std::move(pool)));
  if (!keeps_workspace) return executable;
  // So that even the first run allocates nothing. Its pages are not touched,
  // and cost nothing if callers always bring their own workspace.
  WELDNN_ASSIGN_OR_RETURN(std::byte * first, executable->workspaces_.Borrow());
  executable->workspaces_.Return(first);
  return executable;
}

absl::Status Executable::Run(absl::Span<const InputBuffer> inputs,
                             absl::Span<const OutputBuffer> outputs,
                             absl::Span<std::byte> workspace,
                             absl::Span<std::chrono::nanoseconds> step_times,
                             const Cancellation* stop) const {
  if (workspace.data() != nullptr || workspace_bytes_ == 0) {
    WELDNN_RETURN_IF_ERROR(
        CheckWorkspace(workspace, workspace_bytes_, inputs, outputs));
    return RunIn(AlignUp(workspace.data()), inputs, outputs, step_times, stop);
  }
  WELDNN_ASSIGN_OR_RETURN(std::byte * borrowed, workspaces_.Borrow());
  const absl::Cleanup give_back = [&] { workspaces_.Return(borrowed); };
  return RunIn(borrowed, inputs, outputs, step_times, stop);
}

absl::Status Executable::RunIn(std::byte* workspace,
                               absl::Span<const InputBuffer> inputs,
                               absl::Span<const OutputBuffer> outputs,
                               absl::Span<std::chrono::nanoseconds> step_times,
                               const Cancellation* stop) const {
  std::byte* scratch = workspace + program_.arena_bytes;
  std::array<void*, kMaxStackTable> stack_table;
  void** table = table_in_workspace_
                     ? reinterpret_cast<void**>(
                           scratch + pool_->threads() * program_.scratch_bytes)
                     : stack_table.data();
  WELDNN_RETURN_IF_ERROR(BindPorts(program_, inputs, outputs, table));
  if (const std::optional<InPlace>& pair = program_.in_place;
      pair && pair->copy &&
      table[pair->input] == table[inputs.size() + pair->output]) {
    table[pair->input] =
        std::memcpy(workspace + *pair->copy, table[pair->input],
                    program_.inputs[pair->input].type.byte_size());
  }
  const Frame frame = {.arena = workspace,
                       .scratch = scratch,
                       .inputs = table,
                       .outputs = table + inputs.size(),
                       .arguments = table + inputs.size() + outputs.size(),
                       .step_times = step_times,
                       .stop = stop};

  const FloatMode callers_mode = ReadFloatMode();
  const bool finished = RunAll(frame);
  SetFloatMode(callers_mode);
  return finished ? absl::OkStatus()
                  : absl::CancelledError("the run was stopped");
}

bool Executable::RunAll(const Frame& frame) const {
  int next = 0;
  for (const Repeat& repeat : program_.repeats) {
    if (!RunSteps(frame, next, repeat.begin, 0)) return false;
    for (int64_t turn = 0; turn < repeat.count; ++turn) {
      if (!RunSteps(frame, repeat.begin, repeat.end, turn)) return false;
    }
    next = repeat.end;
  }
  return RunSteps(frame, next, static_cast<int>(program_.steps.size()), 0);
}

bool Executable::RunSteps(const Frame& frame, int begin, int end,
                          int64_t turn) const {
  for (int index = begin; index < end; ++index) {
    if (frame.stop != nullptr && frame.stop->cancelled()) return false;
    if (frame.step_times.empty()) {
      RunStep(frame, index, turn);
    } else {
      const auto start = std::chrono::steady_clock::now();
      RunStep(frame, index, turn);
      frame.step_times[index] += std::chrono::steady_clock::now() - start;
    }
  }
  return true;
}

void Executable::RunStep(const Frame& frame, int index, int64_t turn) const {
  const Step& step = program_.steps[index];
  void** slot = frame.arguments;
  for (const Argument& argument : step.arguments) {
    *slot++ = static_cast<std::byte*>(AddressOf(frame, argument)) +
              argument.offset + turn * argument.stride;
  }
  // By value, so that a worker finds it all in one cache line.
  const auto work = [kernel = kernels_.functions[index],
                     arguments = frame.arguments, scratch = frame.scratch,
                     scratch_bytes = program_.scratch_bytes,
                     mode = KernelFloatMode(step.flush_subnormals)](
                        int thread, int64_t begin, int64_t end) {
    SetFloatMode(mode);
    kernel(arguments, scratch + thread * scratch_bytes, begin, end);
  };
  if (step.parallel) {
    pool_->ParallelFor(step.tasks, work);
  } else if (step.tasks > 0) {
    work(0, 0, step.tasks);
  }
}

void* Executable::AddressOf(const Frame& frame,
                            const Argument& argument) const {
  switch (argument.space) {
    case Argument::Space::kInput:
      return frame.inputs[argument.index];
    case Argument::Space::kOutput:
      return frame.outputs[argument.index];
    case Argument::Space::kConstant:
      return const_cast<std::byte*>(program_.constants[argument.index].data());
    case Argument::Space::kWorkspace:
      break;
  }
  return frame.arena;
}

}  // namespace weldnn
