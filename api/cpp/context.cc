#include "weldnn/context.h"

#include <vector>

#include "api/cpp/internals.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "runtime/executable.h"
#include "runtime/thread_pool.h"
#include "runtime/timeline.h"
#include "runtime/weld/load.h"

namespace weldnn {
namespace {

absl::StatusOr<NamedTensors> RunOnTensors(const CompiledGraph& graph,
                                          const NamedTensors& inputs) {
  // A buffer has no shape, so this is the only place that can check one.
  for (const Port& port : graph.inputs()) {
    const auto given = inputs.find(port.name);
    if (given != inputs.end() && given->second.type != port.type) {
      return Invalid("input \"", port.name, "\" is ",
                     ToString(given->second.type), ", but the graph takes ",
                     ToString(port.type));
    }
  }
  std::vector<InputBuffer> input_buffers;
  input_buffers.reserve(inputs.size());
  for (const auto& [name, tensor] : inputs) {
    input_buffers.emplace_back(name, tensor.data.data(), tensor.data.size());
  }

  NamedTensors results;
  std::vector<OutputBuffer> output_buffers;
  for (const Port& port : graph.outputs()) {
    WELDNN_ASSIGN_OR_RETURN(Buffer data,
                            Buffer::Allocate(port.type.byte_size()));
    output_buffers.emplace_back(port.name, data.mutable_data(), data.size());
    results[port.name] = {port.type, std::move(data)};
  }
  WELDNN_RETURN_IF_ERROR(graph.Run(input_buffers, output_buffers));
  return results;
}

absl::Status Check(const IsolationOptions& options) {
  using std::chrono::milliseconds;
  if (options.max_bytes < (64 << 20) || options.max_bytes > int64_t{1} << 40) {
    return Invalid("the helper's memory limit is ", options.max_bytes,
                   " bytes, but must be from 64 MiB to 1 TiB");
  }
  if (options.timeout < milliseconds(1) ||
      options.timeout > milliseconds(std::chrono::hours(24))) {
    return Invalid("the helper's timeout is ", options.timeout.count(),
                   " ms, but must be from 1 ms to 24 hours");
  }
  return absl::OkStatus();
}

absl::StatusOr<CompiledGraph> LoadFixed(
    const Internals::Site& site, std::string_view name,
    const absl::StatusOr<weld::Reader>& file) {
  WELDNN_RETURN_IF_ERROR(CheckNotLost(site.lost));
  WELDNN_RETURN_IF_ERROR(file.status());
  const MemoryBudget::Scope scope(site.budget.get());
  if (file->is_open()) {
    return Invalid(name,
                   ": has open sizes, but a CompiledGraph has fixed shapes; "
                   "open it as a Session");
  }
  WELDNN_ASSIGN_OR_RETURN(std::vector<Program> one,
                          weld::ReadForHost(*file, site.pool));
  return Internals::Load(site, std::move(one[0]));
}

constexpr std::string_view kInMemory = "the model in memory";

}  // namespace

Internals::Site::Site(const Context& context)
    : pool(context.pool_),
      budget(context.timeline_->budget()),
      lost(context.timeline_->lost()),
      isolation(context.isolation_) {}

absl::StatusOr<weld::Reader> Internals::OpenInMemory(const Site& site,
                                                     const Buffer& bytes) {
  const MemoryBudget::Scope scope(site.budget.get());
  return weld::Reader::Open(std::string(kInMemory), bytes);
}

absl::StatusOr<CompiledGraph> Internals::Load(const Site& site, Program program,
                                              bool shares) {
  const MemoryBudget::Scope scope(site.budget.get());
  WELDNN_ASSIGN_OR_RETURN(Kernels kernels, LoadKernels(program));
  WELDNN_ASSIGN_OR_RETURN(
      auto executable,
      Executable::Create(std::move(program), std::move(kernels), site.pool,
                         /*keeps_workspace=*/!shares));
  return CompiledGraph(std::move(executable), site.budget);
}

absl::Span<const Port> CompiledGraph::inputs() const {
  return executable_->program().inputs;
}

absl::Span<const Port> CompiledGraph::outputs() const {
  return executable_->program().outputs;
}

int64_t CompiledGraph::workspace_bytes() const {
  return executable_->workspace_bytes();
}

absl::Status CompiledGraph::Run(absl::Span<const InputBuffer> inputs,
                                absl::Span<const OutputBuffer> outputs,
                                const RunOptions& options) const {
  return CatchOutOfMemory([&] {
    return executable_->Run(inputs, outputs, absl::MakeSpan(options.workspace));
  });
}

absl::StatusOr<NamedTensors> CompiledGraph::Run(
    const NamedTensors& inputs) const {
  return CatchOutOfMemory([&] { return RunOnTensors(*this, inputs); });
}

absl::StatusOr<Context> Context::Create(const ContextOptions& options) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<Context> {
    if (options.max_bytes < 0) {
      return Invalid("max_bytes is ", options.max_bytes,
                     ", but must be positive, or 0 for no cap");
    }
    std::shared_ptr<Isolation> isolation;
    if (options.isolation) {
      WELDNN_RETURN_IF_ERROR(Check(*options.isolation));
      isolation = std::make_shared<Isolation>(*options.isolation);
    }
    WELDNN_ASSIGN_OR_RETURN(std::shared_ptr<ThreadPool> pool,
                            ThreadPool::Create(options.threads));
    return Context(std::move(pool), std::move(isolation),
                   std::make_shared<Timeline>(
                       options.max_bytes > 0 ? options.max_bytes : INT64_MAX));
  });
}

int Context::threads() const { return pool_->threads(); }

int64_t Context::used_bytes() const { return timeline_->budget()->used(); }

absl::StatusOr<CompiledGraph> Context::Load(
    const std::filesystem::path& path) const {
  return CatchOutOfMemory([&] {
    const Internals::Site site(*this);
    const MemoryBudget::Scope scope(site.budget.get());
    return LoadFixed(site, path.native(), weld::Reader::Open(path));
  });
}

absl::StatusOr<CompiledGraph> Context::LoadFromMemory(
    const Buffer& bytes) const {
  return CatchOutOfMemory([&] {
    const Internals::Site site(*this);
    return LoadFixed(site, kInMemory, Internals::OpenInMemory(site, bytes));
  });
}

absl::StatusOr<DeviceTensor> Context::CreateTensor(const TensorType& type,
                                                   TensorUsage usage) const {
  return CatchOutOfMemory([&] { return timeline_->CreateTensor(type, usage); });
}

absl::StatusOr<DeviceTensor> Context::CreateConstantTensor(
    const TensorType& type, absl::Span<const std::byte> bytes) const {
  return CatchOutOfMemory(
      [&] { return timeline_->CreateConstantTensor(type, bytes); });
}

absl::StatusOr<Tensor> Context::ValueOf(const DeviceTensor& constant) const {
  return CatchOutOfMemory([&] { return timeline_->ValueOf(constant); });
}

absl::Status Context::Write(const DeviceTensor& tensor,
                            absl::Span<const std::byte> bytes) const {
  return CatchOutOfMemory([&] { return timeline_->Write(tensor, bytes); });
}

absl::Status Context::Dispatch(const CompiledGraph& graph,
                               const NamedDeviceTensors& inputs,
                               const NamedDeviceTensors& outputs) const {
  return CatchOutOfMemory([&] {
    if (graph.owner_ != timeline_->budget())
      return Invalid("the graph belongs to another context");
    return timeline_->Dispatch(graph.executable_, inputs, outputs);
  });
}

absl::Status Context::Read(
    const DeviceTensor& tensor,
    std::function<void(absl::StatusOr<Buffer>)> done) const {
  return CatchOutOfMemory([&] {
    if (!done) return Invalid("there is no function to give the bytes to");
    return timeline_->Read(tensor, std::move(done));
  });
}

void Context::Lose() const { timeline_->Lose(); }

}  // namespace weldnn
