#include "runtime/executable.h"

#include <array>
#include <cstring>
#include <iterator>
#include <utility>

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

// What the table takes of the workspace.
int64_t TableBytes(const Program& program) {
  const int64_t size = std::ssize(program.inputs) +
                       std::ssize(program.outputs) + MostArguments(program);
  return size > kMaxStackTable ? size * int64_t{sizeof(void*)} : 0;
}

int64_t WorkspaceBytes(const Sizing& sizing, int threads, int64_t table_bytes) {
  const int64_t bytes =
      sizing.arena_bytes() + threads * sizing.scratch_bytes() + table_bytes;
  return bytes == 0 ? 0 : bytes + Buffer::kAlignment;  // Room to align it.
}

std::byte* AlignUp(std::byte* address) {
  return address + (-reinterpret_cast<uintptr_t>(address) % Buffer::kAlignment);
}

}  // namespace

int64_t WorkspaceBytes(const Sizing& sizing, int threads) {
  return WorkspaceBytes(sizing, threads, TableBytes(sizing.program()));
}

// The state of one run.
struct Executable::Frame {
  const Sizing& sizing;
  std::byte* arena;
  std::byte* scratch;
  void* const* inputs;
  void* const* outputs;
  void** arguments;
  StepObserver* observer;
  const Cancellation* stop;
};

Executable::Executable(Program program, Kernels kernels,
                       std::shared_ptr<ThreadPool> pool)
    : program_(std::move(program)),
      kernels_(std::move(kernels)),
      pool_(std::move(pool)),
      table_bytes_(TableBytes(program_)),
      workspaces_(MemoryBudget::Current(), program_.open
                                               ? WorkspacePool::kPatience
                                               : WorkspacePool::kForever) {}

int64_t Executable::workspace_bytes(const Sizing& sizing) const {
  return WorkspaceBytes(sizing, pool_->threads(), table_bytes_);
}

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
  for (const Buffer& constant : program.constants) {
    if (constant.data() == nullptr && constant.size() > 0)
      return absl::InternalError("the program's weights have not been packed");
  }
  std::unique_ptr<Executable> executable(
      new Executable(std::move(program), std::move(kernels), std::move(pool)));
  if (!keeps_workspace || executable->program_.open) return executable;
  // So that even the first run allocates nothing. Its pages are not touched,
  // and cost nothing if callers always bring their own workspace.
  WELDNN_RETURN_IF_ERROR(
      executable->workspaces_.Borrow(executable->workspace_bytes()).status());
  return executable;
}

absl::Status Executable::Run(const Sizing& sizing,
                             absl::Span<const InputBuffer> inputs,
                             absl::Span<const OutputBuffer> outputs,
                             absl::Span<std::byte> workspace,
                             StepObserver* observer,
                             const Cancellation* stop) const {
  if (&sizing.program() != &program_ || !sizing.can_run())
    return Invalid("the program's sizes are open, so a run must give shapes");
  const int64_t bytes = workspace_bytes(sizing);
  WorkspacePool::Loan loan;
  if (workspace.data() != nullptr) {
    WELDNN_RETURN_IF_ERROR(CheckWorkspace(workspace, bytes, inputs, outputs));
  } else {
    WELDNN_ASSIGN_OR_RETURN(loan, workspaces_.Borrow(bytes));
    workspace = loan.bytes();
  }
  return RunIn(AlignUp(workspace.data()), sizing, inputs, outputs, observer,
               stop);
}

absl::Status Executable::RunIn(std::byte* workspace, const Sizing& sizing,
                               absl::Span<const InputBuffer> inputs,
                               absl::Span<const OutputBuffer> outputs,
                               StepObserver* observer,
                               const Cancellation* stop) const {
  std::byte* scratch = workspace + sizing.arena_bytes();
  std::array<void*, kMaxStackTable> stack_table;
  void** table = table_bytes_ > 0
                     ? reinterpret_cast<void**>(
                           scratch + pool_->threads() * sizing.scratch_bytes())
                     : stack_table.data();
  WELDNN_RETURN_IF_ERROR(BindPorts(sizing, inputs, outputs, table));
  if (const std::optional<InPlace>& pair = program_.in_place;
      pair && pair->copy &&
      table[pair->input] == table[inputs.size() + pair->output]) {
    table[pair->input] =
        std::memcpy(workspace + sizing.copy_offset(), table[pair->input],
                    sizing.input(pair->input).byte_size());
  }
  const Frame frame = {.sizing = sizing,
                       .arena = workspace,
                       .scratch = scratch,
                       .inputs = table,
                       .outputs = table + inputs.size(),
                       .arguments = table + inputs.size() + outputs.size(),
                       .observer = observer,
                       .stop = stop};

  const FloatMode callers_mode = ReadFloatMode();
  const bool finished = RunAll(frame);
  SetFloatMode(callers_mode);
  return finished ? absl::OkStatus()
                  : absl::CancelledError("the run was stopped");
}

bool Executable::RunAll(const Frame& frame) const {
  int next = 0;
  for (size_t i = 0; i < program_.repeats.size(); ++i) {
    const Repeat& repeat = program_.repeats[i];
    if (!RunSteps(frame, next, repeat.begin, 0)) return false;
    for (int64_t turn = 0; turn < frame.sizing.turns(i); ++turn) {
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
    if (!RunStep(frame, index, turn)) return false;
  }
  return true;
}

bool Executable::RunStep(const Frame& frame, int index, int64_t turn) const {
  const Step& step = program_.steps[index];
  void** slot = frame.arguments;
  for (size_t i = 0; i < step.arguments.size(); ++i) {
    const Argument argument = frame.sizing.argument(index, i);
    *slot++ = static_cast<std::byte*>(AddressOf(frame, argument)) +
              argument.offset + turn * argument.stride;
  }
  // By value, so that a worker finds it all in one cache line.
  const auto work = [kernel = kernels_.functions[index],
                     arguments = frame.arguments, scratch = frame.scratch,
                     scratch_bytes = frame.sizing.scratch_bytes(),
                     mode = KernelFloatMode(step.flush_subnormals)](
                        int thread, int64_t begin, int64_t end) {
    SetFloatMode(mode);
    kernel(arguments, scratch + thread * scratch_bytes, begin, end);
  };
  const auto share = [&](const auto& each) {
    const int64_t tasks = frame.sizing.tasks(index);
    if (frame.sizing.is_parallel(index)) {
      pool_->ParallelFor(tasks, each);
    } else if (tasks > 0) {
      each(0, 0, tasks);
    }
  };
  if (frame.observer != nullptr)
    return frame.observer->RunStep(index, work, share);
  share(work);
  return true;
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
    case Argument::Space::kSymbols:
      return const_cast<int64_t*>(frame.sizing.values().data());
    case Argument::Space::kWorkspace:
      break;
  }
  return frame.arena;
}

}  // namespace weldnn
