// Runs a graph through the public API, with the signature of EvaluateReference.

#ifndef WELDNN_TESTS_API_RUN_COMPILED_H_
#define WELDNN_TESTS_API_RUN_COMPILED_H_

#include <vector>

#include "api/context.h"
#include "base/status.h"

namespace weldnn {

inline absl::StatusOr<std::vector<Tensor>> RunCompiled(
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

}  // namespace weldnn

#endif  // WELDNN_TESTS_API_RUN_COMPILED_H_
