#include "api/driver/driver.h"

#include <cstdlib>
#include <map>

#include "api/driver/phase.h"
#include "base/quoted.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "codegen/codegen.h"
#include "passes/pipeline.h"

namespace weldnn {
namespace {

std::vector<codegen::Ports::Port> Match(const PortTypes& callers,
                                        const PortTypes& own) {
  std::map<std::string_view, int> indices;
  for (int i = 0; i < std::ssize(own); ++i) indices.emplace(own[i].first, i);
  std::vector<codegen::Ports::Port> ports;
  for (const auto& [name, type] : callers) {
    ports.push_back({name, type});
    if (const auto found = indices.find(name); found != indices.end())
      ports.back().index = found->second;
  }
  return ports;
}

bool IsVerifying() {
  const char* value = std::getenv("WELDNN_VERIFY_PASSES");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

Interface InterfaceOf(const Graph& graph) {
  Interface ports;
  for (const auto& [name, value] : graph.inputs)
    ports.inputs.emplace_back(name, graph.values[value].type);
  for (const auto& [name, value] : graph.outputs)
    ports.outputs.emplace_back(name, graph.values[value].type);
  return ports;
}

CompilerOptions ForCompiler(const CompileOptions& options) {
  return {.fuse = options.fuse,
          .strict = options.strict,
          .precision = options.precision};
}

absl::StatusOr<Precision> FindPrecision(std::string_view name) {
  if (name == "f32") return Precision::kFloat32;
  if (name == "bf16") return Precision::kBFloat16;
  return Invalid("precision is ", Quoted(name),
                 ", but must be \"f32\" or \"bf16\"");
}

absl::StatusOr<Compilation> Compilation::Start(const Graph& graph,
                                               CompilerOptions options) {
  if (!options.target) options.target = codegen::HostTarget();
  // That is all that is left of a model whose outputs are empty.
  if (graph.outputs.empty())
    return Compilation(options, {}, {.constraints = graph.constraints});
  const passes::PipelineOptions pipeline = {
      .fusion = {*options.target, options.threads, options.fuse},
      .strict = options.strict,
      .allow_bfloat16 = options.precision == Precision::kBFloat16,
      .weights = options.weights,
      .allocate_weights = options.allocate_weights,
      .verify = IsVerifying()};
  WELDNN_ASSIGN_OR_RETURN(
      prim::FusedGraph kernels,
      passes::RunPipeline(graph, pipeline, Phase{"packing weights", options}));
  return Compilation(options, InterfaceOf(graph), std::move(kernels));
}

absl::StatusOr<Compilation> Compilation::Start(const prim::Graph& graph,
                                               Interface ports,
                                               CompilerOptions options) {
  WELDNN_ASSIGN_OR_RETURN(
      prim::FusedGraph kernels,
      passes::FuseAsItIs(graph, {.fusion = {*options.target, options.threads},
                                 .verify = IsVerifying()}));
  return Compilation(std::move(options), std::move(ports), std::move(kernels));
}

codegen::Outline Compilation::Outline() const {
  return Outline(options_.ports ? *options_.ports : own_);
}

codegen::Outline Compilation::Outline(const Interface& callers) const {
  codegen::Ports ports = {Match(callers.inputs, own_.inputs),
                          Match(callers.outputs, own_.outputs)};
  ports.growths = callers.growths;
  if (!ports.growths.empty())
    ports.room = callers.inputs.back().second.shape[1];
  if (options_.in_place) ports.in_place = {.input = 0, .output = 0};
  return codegen::OutlineProgram(kernels_, ports, *options_.target);
}

absl::StatusOr<Program> Compilation::Generate() const {
  return codegen::GenerateProgram(Outline(), *options_.target,
                                  Phase{"generating kernels", options_});
}

absl::StatusOr<std::string> Compilation::Print(Stage stage) const {
  if (stage == Stage::kGraph) return ToString(kernels_);
  using codegen::Language;
  const Language language = stage == Stage::kMlir   ? Language::kMlir
                            : stage == Stage::kLlvm ? Language::kLlvm
                                                    : Language::kAssembly;
  return codegen::PrintFunctions(Outline(), kernels_.operators,
                                 *options_.target, language);
}

absl::StatusOr<Program> CompileProgram(const Graph& graph,
                                       const CompilerOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(const Compilation compilation,
                          Compilation::Start(graph, options));
  return compilation.Generate();
}

absl::StatusOr<std::string> CompileToText(const Graph& graph,
                                          const CompilerOptions& options,
                                          Stage stage) {
  WELDNN_ASSIGN_OR_RETURN(const Compilation compilation,
                          Compilation::Start(graph, options));
  return compilation.Print(stage);
}

}  // namespace weldnn
