// Runs a graph through the public API, with the signature of EvaluateReference.

#ifndef WELDNN_TESTS_API_RUN_COMPILED_H_
#define WELDNN_TESTS_API_RUN_COMPILED_H_

#include <vector>

#include "base/status.h"
#include "graph/graph.h"
#include "weldnn/context.h"

namespace weldnn {

// Tensors are in the order of the ports.
inline absl::StatusOr<std::vector<Tensor>> RunInOrder(
    const CompiledGraph& compiled, absl::Span<const Tensor> inputs) {
  NamedTensors feeds;
  for (size_t i = 0; i < inputs.size(); ++i)
    feeds[compiled.inputs()[i].name] = inputs[i];
  WELDNN_ASSIGN_OR_RETURN(const NamedTensors results, compiled.Run(feeds));
  std::vector<Tensor> outputs;
  for (const Port& port : compiled.outputs())
    outputs.push_back(results.at(port.name));
  return outputs;
}

inline absl::StatusOr<std::vector<Tensor>> RunCompiled(
    const Graph& graph, absl::Span<const Tensor> inputs) {
  WELDNN_ASSIGN_OR_RETURN(const Context context, Context::Create());
  WELDNN_ASSIGN_OR_RETURN(const CompiledGraph compiled, context.Compile(graph));
  return RunInOrder(compiled, inputs);
}

}  // namespace weldnn

#endif  // WELDNN_TESTS_API_RUN_COMPILED_H_
