// The conformance cases, as generated code.

#include <vector>

#include "api/context.h"
#include "base/status.h"
#include "tests/conformance/harness.h"

namespace weldnn::conformance {
namespace {

absl::StatusOr<std::vector<Tensor>> RunCompiled(
    const Graph& graph, absl::Span<const Tensor> inputs) {
  WELDNN_ASSIGN_OR_RETURN(const Context context, Context::Create());
  WELDNN_ASSIGN_OR_RETURN(const CompiledGraph compiled, context.Compile(graph));
  NamedTensors feeds;
  for (size_t i = 0; i < inputs.size(); ++i)
    feeds[graph.inputs[i].name] = inputs[i];
  WELDNN_ASSIGN_OR_RETURN(const NamedTensors results, compiled.Run(feeds));
  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (const NamedValue& output : graph.outputs) {
    outputs.push_back(results.at(output.name));
  }
  return outputs;
}

const bool kCompiled =
    RegisterCases("Compiled", "conformance/compute", RunCompiled);
const bool kConstantsAsInputs =
    RegisterCases("ConstantsAsInputs", "conformance/compute",
                  WithConstantsAsInputs(RunCompiled));
const bool kNormalization =
    RegisterCases("CompiledNormalization", "normalization/cases", RunCompiled);

}  // namespace
}  // namespace weldnn::conformance
