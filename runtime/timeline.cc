#include "runtime/timeline.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "base/fork.h"
#include "base/out_of_memory.h"
#include "base/status.h"

namespace weldnn {
namespace {

// Writes and dispatches give a child the tensors that it expects. Callbacks are
// the parent's alone.
using enum TaskQueue::InChild;

// What a queued task, or a tensor's record, counts against the cap. Without it
// a page could queue without end.
constexpr int64_t kEntryBytes = 256;

}  // namespace

struct DeviceTensor::State {
  TensorType type;
  TensorUsage usage;
  bool is_constant;
  std::shared_ptr<const MemoryBudget> owner;
  MemoryBudget::Receipt receipt;
  Buffer data;  // Unless it is constant, only the timeline's thread touches it.
};

const TensorType& DeviceTensor::type() const { return state_->type; }
TensorUsage DeviceTensor::usage() const { return state_->usage; }
bool DeviceTensor::is_constant() const { return state_->is_constant; }

absl::Status CheckNotLost(const Cancellation& lost) {
  return lost.cancelled() ? absl::FailedPreconditionError("the context is lost")
                          : absl::OkStatus();
}

// A callback on either queue may still post to the other, so both must end
// before either is destroyed.
Timeline::~Timeline() {
  Lose();
  work_.Close();
  builds_.Close();
}

absl::StatusOr<DeviceTensor> Timeline::CreateTensor(const TensorType& type,
                                                    TensorUsage usage) const {
  WELDNN_RETURN_IF_ERROR(CheckNotLost(lost()));
  WELDNN_RETURN_IF_ERROR(CheckLimits(type));
  WELDNN_ASSIGN_OR_RETURN(auto receipt, budget_->Charge(kEntryBytes));
  const MemoryBudget::Scope scope(budget_.get());
  WELDNN_ASSIGN_OR_RETURN(Buffer zeros, Buffer::Allocate(type.byte_size()));
  return DeviceTensor(std::make_shared<DeviceTensor::State>(
      type, usage, /*is_constant=*/false, budget_, receipt, zeros));
}

absl::StatusOr<DeviceTensor> Timeline::CreateConstantTensor(
    const TensorType& type, absl::Span<const std::byte> bytes) const {
  WELDNN_RETURN_IF_ERROR(CheckNotLost(lost()));
  WELDNN_RETURN_IF_ERROR(CheckLimits(type));
  WELDNN_ASSIGN_OR_RETURN(auto receipt, budget_->Charge(kEntryBytes));
  WELDNN_ASSIGN_OR_RETURN(Buffer data, Copy(type, bytes));
  return DeviceTensor(std::make_shared<DeviceTensor::State>(
      type, TensorUsage(), /*is_constant=*/true, budget_, receipt, data));
}

absl::StatusOr<Tensor> Timeline::ValueOf(const DeviceTensor& constant) const {
  WELDNN_RETURN_IF_ERROR(CheckOwns(constant));
  if (!constant.is_constant()) return Invalid("the tensor is not constant");
  return Tensor{constant.type(), constant.state_->data};
}

absl::Status Timeline::Write(const DeviceTensor& tensor,
                             absl::Span<const std::byte> bytes) {
  WELDNN_RETURN_IF_ERROR(CheckOwns(tensor));
  if (!tensor.usage().writable) return Invalid("the tensor is not writable");
  WELDNN_ASSIGN_OR_RETURN(Buffer data, Copy(tensor.type(), bytes));
  // The copy becomes the tensor's memory, which spares a second one.
  return Post(work_, 1, kRun, [tensor, data] {
    const ForkDelay delay;
    tensor.state_->data = data;
  });
}

absl::Status Timeline::Dispatch(std::shared_ptr<const Executable> executable,
                                const NamedDeviceTensors& inputs,
                                const NamedDeviceTensors& outputs) {
  const Program& program = executable->program();
  Work work = [executable = std::move(executable), lost = lost_](auto reads,
                                                                 auto writes) {
    return executable->Run(reads, writes, {}, {}, &lost);
  };
  return Dispatch(program.inputs, program.outputs, inputs, outputs,
                  std::move(work));
}

absl::Status Timeline::Dispatch(absl::Span<const Port> input_ports,
                                absl::Span<const Port> output_ports,
                                const NamedDeviceTensors& inputs,
                                const NamedDeviceTensors& outputs, Work work) {
  WELDNN_RETURN_IF_ERROR(CheckBound("input", input_ports, inputs));
  WELDNN_RETURN_IF_ERROR(CheckBound("output", output_ports, outputs));
  std::set<const DeviceTensor::State*> seen;
  for (const NamedDeviceTensors* tensors : {&inputs, &outputs}) {
    for (const auto& [name, tensor] : *tensors) {
      if (seen.insert(tensor.state_.get()).second) continue;
      return Invalid("the tensor for \"", name,
                     "\" is bound twice, but each needs one of its own");
    }
  }

  // Nobody waits for a dispatch, so if one fails no later read may succeed. To
  // make that rare, all that it allocates is allocated here.
  auto run = [work = std::move(work), inputs, outputs,
              reads = std::vector(inputs.size(), InputBuffer("", nullptr, 0)),
              writes =
                  std::vector(outputs.size(), OutputBuffer("", nullptr, 0)),
              lost = lost_]() mutable {
    // A write that is still queued will move its tensor's memory.
    std::ranges::transform(inputs, reads.begin(), [](const auto& entry) {
      const Buffer& data = entry.second.state_->data;
      return InputBuffer(entry.first, data.data(), data.size());
    });
    std::ranges::transform(outputs, writes.begin(), [](const auto& entry) {
      Buffer& data = entry.second.state_->data;
      return OutputBuffer(entry.first, data.mutable_data(), data.size());
    });
    if (!CatchOutOfMemory([&] { return work(reads, writes); }).ok())
      lost.Cancel();
  };
  return Post(work_, 1 + seen.size(), kRun, std::move(run));
}

absl::Status Timeline::Read(const DeviceTensor& tensor,
                            std::function<void(absl::StatusOr<Buffer>)> done) {
  WELDNN_RETURN_IF_ERROR(CheckOwns(tensor));
  if (!tensor.usage().readable) return Invalid("the tensor is not readable");
  const auto read = [tensor, budget = budget_,
                     lost = lost()]() -> absl::StatusOr<Buffer> {
    WELDNN_RETURN_IF_ERROR(CheckNotLost(lost));
    const MemoryBudget::Scope scope(budget.get());
    const Buffer& data = tensor.state_->data;
    return Buffer::CopyOf(data.data(), data.size());
  };
  return Post(work_, 1, kDrop,
              [read, done = std::move(done)] { done(CatchOutOfMemory(read)); });
}

absl::Status Timeline::PostBuild(std::function<void()> task) {
  return Post(builds_, 1, kDrop, std::move(task));
}

absl::Status Timeline::CheckOwns(const DeviceTensor& tensor) const {
  if (tensor.state_->owner != budget_)
    return Invalid("the tensor belongs to another context");
  return CheckNotLost(lost());
}

absl::Status Timeline::CheckBound(std::string_view role,
                                  absl::Span<const Port> ports,
                                  const NamedDeviceTensors& tensors) const {
  for (const Port& port : ports) {
    const auto place = [&] {
      return absl::StrCat(role, " \"", port.name, "\"");
    };
    const auto bound = tensors.find(port.name);
    if (bound == tensors.end())
      return Invalid(place(), " is missing; it is ", ToString(port.type));
    const DeviceTensor& tensor = bound->second;
    if (const absl::Status status = CheckOwns(tensor); !status.ok())
      return At(place(), status);
    if (tensor.is_constant())
      return Invalid(place(), " is a constant tensor, which cannot be bound");
    if (tensor.type() != port.type) {
      return Invalid(place(), " is ", ToString(tensor.type()),
                     ", but the graph's is ", ToString(port.type));
    }
  }
  if (tensors.size() == ports.size()) return absl::OkStatus();
  const auto stray = std::ranges::find_if(tensors, [&](const auto& entry) {
    return std::ranges::count(ports, entry.first, &Port::name) == 0;
  });
  return Invalid("the graph has no ", role, " \"", stray->first, "\"");
}

absl::StatusOr<Buffer> Timeline::Copy(const TensorType& type,
                                      absl::Span<const std::byte> bytes) const {
  if (std::ssize(bytes) != type.byte_size()) {
    return Invalid("the data has ", bytes.size(), " bytes, but ",
                   ToString(type), " needs ", type.byte_size());
  }
  const MemoryBudget::Scope scope(budget_.get());
  return Buffer::CopyOf(bytes.data(), type.byte_size());
}

absl::Status Timeline::Post(TaskQueue& queue, size_t entries,
                            TaskQueue::InChild in_child,
                            std::function<void()> task) {
  WELDNN_RETURN_IF_ERROR(CheckNotLost(lost()));
  WELDNN_ASSIGN_OR_RETURN(auto receipt, budget_->Charge(entries * kEntryBytes));
  return queue.Post([receipt, task = std::move(task)] { task(); }, in_child);
}

}  // namespace weldnn
