// Our side, through the descriptor API.

#include <vector>

#include "base/status.h"
#include "tools/benchmark/primitives/problem.h"
#include "weldnn/normalization.h"

namespace weldnn::benchmark {
namespace {

NormalizationDescriptor Describe(const Problem& problem, PropagationKind kind) {
  const int64_t axis = problem.channels_last ? 3 : 1;
  const NormalizationFlags flags = {
      .use_global_stats = problem.uses_global_stats(),
      .use_scale = true,
      .use_shift = true};
  if (problem.norm == Problem::Norm::kBatch) {
    return BatchNormalizationDescriptor{kind, problem.src(), axis,
                                        Problem::kEpsilon, flags};
  }
  if (problem.norm == Problem::Norm::kGroup) {
    return GroupNormalizationDescriptor{
        kind, problem.src(), axis, Problem::kGroups, Problem::kEpsilon, flags};
  }
  return LocalResponseNormalizationDescriptor{
      kind,           problem.src(), axis, Problem::kSize, Problem::kAlpha,
      Problem::kBeta, Problem::kK};
}

Prepared Bind(const Normalization& norm, NamedTensors& arguments,
              Buffer workspace) {
  const auto bind = [&](absl::Span<const Port> ports, auto& buffers) {
    for (const Port& port : ports) {
      Buffer& data =
          port.name == "workspace" ? workspace : arguments.at(port.name).data;
      buffers.emplace_back(port.name, data.mutable_data(), data.size());
    }
  };
  std::vector<InputBuffer> inputs;
  std::vector<OutputBuffer> outputs;
  bind(norm.inputs(), inputs);
  bind(norm.outputs(), outputs);
  return {[norm, inputs, outputs, owned = workspace] {
    return norm.Run(inputs, outputs);
  }};
}

}  // namespace

absl::StatusOr<Prepared> PrepareWeldnn(const Problem& problem, int threads,
                                       NamedTensors& arguments) {
  using enum PropagationKind;
  WELDNN_ASSIGN_OR_RETURN(const Context context,
                          Context::Create({.threads = threads}));
  const PropagationKind kind = problem.pass == Problem::Pass::kInference
                                   ? kForwardInference
                                   : kForwardTraining;
  WELDNN_ASSIGN_OR_RETURN(
      const Normalization forward,
      Normalization::Create(context, Describe(problem, kind)));
  WELDNN_ASSIGN_OR_RETURN(const Buffer workspace,
                          Buffer::Allocate(forward.workspace_bytes()));
  Prepared prepared = Bind(forward, arguments, workspace);
  if (problem.pass != Problem::Pass::kBackward) return prepared;

  WELDNN_RETURN_IF_ERROR(prepared.run());
  WELDNN_ASSIGN_OR_RETURN(
      const Normalization backward,
      Normalization::Create(context, Describe(problem, kBackward), &forward));
  return Bind(backward, arguments, workspace);
}

}  // namespace weldnn::benchmark
