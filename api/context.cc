#include "api/context.h"

#include <vector>

#include "api/compiler.h"
#include "base/status.h"
#include "runtime/executable.h"
#include "runtime/thread_pool.h"

namespace weldnn {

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
  return executable_->Run(inputs, outputs, absl::MakeSpan(options.workspace));
}

absl::StatusOr<NamedTensors> CompiledGraph::Run(
    const NamedTensors& inputs) const {
  // A buffer has no shape, so this is the only place that can check one.
  for (const Port& port : this->inputs()) {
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
  for (const Port& port : outputs()) {
    WELDNN_ASSIGN_OR_RETURN(Buffer data,
                            Buffer::Allocate(port.type.byte_size()));
    output_buffers.emplace_back(port.name, data.mutable_data(), data.size());
    results[port.name] = {port.type, std::move(data)};
  }
  WELDNN_RETURN_IF_ERROR(Run(input_buffers, output_buffers));
  return results;
}

absl::StatusOr<Context> Context::Create(const ContextOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(std::shared_ptr<ThreadPool> pool,
                          ThreadPool::Create(options.threads));
  return Context(std::move(pool));
}

int Context::threads() const { return pool_->threads(); }

absl::StatusOr<CompiledGraph> Context::Compile(
    const Graph& graph, const CompileOptions& options) const {
  WELDNN_ASSIGN_OR_RETURN(Program program,
                          CompileProgram(graph, {.fuse = options.fuse,
                                                 .strict = options.strict,
                                                 .threads = threads()}));
  WELDNN_ASSIGN_OR_RETURN(std::shared_ptr<const Executable> executable,
                          Executable::Load(std::move(program), pool_));
  return CompiledGraph(std::move(executable));
}

}  // namespace weldnn
