#include "api/driver/wasm/programs.h"

#include <algorithm>
#include <optional>

#include "api/driver/coverage.h"
#include "api/driver/growth.h"
#include "api/driver/input_sizes.h"
#include "api/driver/likely_sizes.h"
#include "base/status.h"

namespace weldnn {
namespace {

// The inputs with which a decoder takes one token of one text, if `model` has a
// cache. No tile suits both that and a prompt.
std::optional<PortTypes> ForOneToken(const ModelGraph& model) {
  const auto& [inputs, outputs, none] = model.ports;
  Sizes sizes = HintsOf(inputs);
  Symbols fresh;
  for (const auto& [input, output] : WithGrowths(model).growths) {
    CollectSymbols(outputs[output].second.shape.end()[-2] -
                       inputs[input].second.shape.end()[-2],
                   fresh);
  }
  if (fresh.empty()) return std::nullopt;
  for (const auto& [name, options] : fresh) sizes[name] = 1;
  sizes = Reconciled(std::move(sizes), model.graph.constraints, fresh);
  Substitution ones;
  for (const auto& [name, size] : sizes) {
    if (size == 1) ones[name] = 1;
  }
  PortTypes types = Hinted(inputs, ShapesAt(inputs, sizes));
  for (auto& [name, type] : types) type.shape = Substitute(type.shape, ones);
  return types;
}

}  // namespace

absl::StatusOr<std::vector<ModelGraph>> WasmPrograms::Add(
    const OpenModel& model, ModelGraph first, wasm::Stage& stage) {
  const auto add = [&](const ModelGraph& graph) -> absl::StatusOr<Compilation> {
    WELDNN_ASSIGN_OR_RETURN(Compilation compilation,
                            Compilation::Start(graph.graph, options));
    const Interface ports = WithGrowths(graph);
    stage.variants.push_back(variants.size());
    outlines.push_back(compilation.Outline(ports));
    wasm::Variant& variant = variants.emplace_back();
    variant.growths = ports.growths;
    for (const onnx::RunTimeIndices& use : graph.indices)
      variant.checks.push_back({use.place, use.sizes, use.is_guess});
    return compilation;
  };
  // A Coverage tries its calls on the model's own ports, which have no rooms.
  const auto cover = [&](const ModelGraph& graph) -> absl::StatusOr<Program> {
    WELDNN_ASSIGN_OR_RETURN(const Compilation compilation, add(graph));
    return variants.back().growths.empty()
               ? outlines.back().program
               : compilation.Outline(graph.ports).program;
  };

  if (const std::optional<PortTypes> inputs = ForOneToken(first)) {
    if (const absl::StatusOr<ModelGraph> graph = model.at(*inputs);
        graph.ok()) {
      WELDNN_RETURN_IF_ERROR(add(*graph).status());
      variants.back().is_shortcut = true;
    }
  }
  WELDNN_ASSIGN_OR_RETURN(Coverage coverage,
                          Cover(model, std::move(first), cover));
  std::ranges::move(coverage.unserved, std::back_inserter(unserved));

  onnx::Duties no_guesses = model.duties;
  no_guesses.checks_guesses = false;
  for (const ModelGraph& graph : coverage.graphs) {
    if (!graph.guesses()) continue;
    WELDNN_ASSIGN_OR_RETURN(const ModelGraph general,
                            model.make(graph.ports.inputs, no_guesses));
    WELDNN_RETURN_IF_ERROR(add(general).status());
  }
  return std::move(coverage.graphs);
}

void WasmPrograms::DropSince(const Mark& mark) {
  outlines.resize(mark.programs);
  variants.resize(mark.programs);
  unserved.resize(mark.unserved);
}

}  // namespace weldnn
