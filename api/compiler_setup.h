// What the passes and code generation start from, whatever they end in.

#ifndef WELDNN_API_COMPILER_SETUP_H_
#define WELDNN_API_COMPILER_SETUP_H_

#include "api/compiler.h"
#include "codegen/backend/targets.h"
#include "graph/graph.h"
#include "passes/pipeline.h"
#include "runtime/program.h"

namespace weldnn {

inline Program PortsOf(const Graph& graph) {
  Program program;
  for (const auto& [name, value] : graph.inputs)
    program.inputs.push_back({name, graph.values[value].type});
  for (const auto& [name, value] : graph.outputs)
    program.outputs.push_back({name, graph.values[value].type});
  return program;
}

inline passes::PipelineOptions ForPasses(const CompilerOptions& options) {
  return {.fusion = {options.target.value_or(codegen::HostTarget()),
                     options.threads, options.fuse},
          .allow_winograd = !options.strict};
}

}  // namespace weldnn

#endif  // WELDNN_API_COMPILER_SETUP_H_
