#include "codegen/summary.h"

#include <algorithm>
#include <map>
#include <set>

#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"

namespace weldnn::codegen {
namespace {

// As a direct algorithm would count them. Padding can take it past any integer.
double Flops(const prim::Graph& body, const prim::Node& node) {
  const auto size = static_cast<double>(node.type.element_count());
  if (node.Is<prim::Elementwise, prim::Scan>()) return size;
  if (node.Is<prim::Softmax>()) return 5 * size;
  if (!node.Is<prim::Reduce, prim::MatMul, prim::Scores, prim::Attention,
               prim::Conv, prim::Pool>())
    return 0;
  const TensorType& input = body[node.operands[0]].type;
  if (node.Is<prim::Reduce>())
    return static_cast<double>(input.element_count());
  if (!node.Is<prim::Conv, prim::Pool>()) return 2 * size * input.shape.back();
  const auto* conv = node.As<prim::Conv>();
  double flops =
      conv != nullptr ? 2 * size * input.shape.back() / conv->groups : size;
  for (const prim::WindowAxis& axis : WindowOf(node)) {
    int64_t taps = 0;
    for (const prim::WindowAxis::Phase& phase : axis.phases) taps += phase.taps;
    flops = flops * taps / axis.phase_count();
  }
  return flops;
}

// Of a table, only as much counts as is gathered from it.
int64_t BytesRead(const prim::Graph& body) {
  std::map<prim::Id, int64_t> gathered;
  for (const prim::Node& node : body.nodes) {
    if (node.Is<prim::Gather>())
      gathered[SkipViews(body, node.operands[0])] += node.type.byte_size();
  }
  int64_t bytes = 0;
  for (prim::Id id = 0; id < body.size(); ++id) {
    if (!body[id].Is<prim::Input>()) continue;
    const int64_t whole = body[id].type.byte_size();
    bytes += gathered.contains(id) ? std::min(whole, gathered[id]) : whole;
  }
  return bytes;
}

using Steps = std::set<int>;

// Adds the steps of `fused`, whose inputs come from `input_sources`.
void AddSteps(const prim::FusedGraph& fused,
              const std::vector<Steps>& input_sources,
              const std::vector<std::string>& operators,
              std::vector<StepSummary>& steps) {
  std::vector<int> writers(fused.graph.size(), -1);
  const auto sources_of = [&](std::vector<prim::Id> pending) {
    Steps sources;
    while (!pending.empty()) {
      const prim::Node& node = fused.graph[pending.back()];
      if (writers[pending.back()] >= 0) sources.insert(writers[pending.back()]);
      pending.pop_back();
      if (node.Is<prim::Concat>())
        pending.insert(pending.end(), node.operands.begin(),
                       node.operands.end());
      if (node.Is<prim::Input>() && !input_sources.empty())
        sources.merge(Steps(input_sources[node.As<prim::Input>()->index]));
    }
    return sources;
  };
  for (const prim::Region& region : fused.regions) {
    if (region.loop_body) {
      std::vector<Steps> outer;
      for (prim::Id id : region.inputs) outer.push_back(sources_of({id}));
      AddSteps(*region.loop_body, outer, operators, steps);
    } else {
      const Steps sources = sources_of(region.inputs);
      steps.push_back(Summarize(region.kernel, operators));
      steps.back().sources.assign(sources.begin(), sources.end());
    }
    for (const auto& [origin, reason] : region.refusals)
      steps.back().unfused.push_back({operators[origin], std::string(reason)});
    for (prim::Id id : region.outputs)
      writers[id] = static_cast<int>(steps.size()) - 1;
  }
}

}  // namespace

StepSummary Summarize(const prim::Kernel& kernel,
                      const std::vector<std::string>& operators) {
  const prim::Graph& body = kernel.body;
  StepSummary summary{.kind = std::string(Name(kernel.schedule.form)),
                      .bytes = BytesRead(body)};
  std::set<int> working;
  std::set<int> moving;
  for (const prim::Node& node : body.nodes) {
    summary.flops = static_cast<int64_t>(
        std::min(summary.flops + Flops(body, node), 0x1p53));
    if (node.origin != prim::kNoOrigin)
      (IsMovement(node) ? moving : working).insert(node.origin);
  }
  for (prim::Id output : body.outputs) {
    const TensorType& type = body[output].type;
    summary.bytes += type.byte_size();
    if (output == body.outputs[0] ||
        type.byte_size() > summary.result.byte_size())
      summary.result = type;
  }
  // Views are named only where they are all that a kernel does.
  for (int origin : working.empty() ? moving : working)
    summary.operators.push_back(operators[origin]);
  return summary;
}

std::vector<StepSummary> SummarizeSteps(const prim::FusedGraph& fused) {
  std::vector<StepSummary> steps;
  AddSteps(fused, {}, fused.operators, steps);
  return steps;
}

}  // namespace weldnn::codegen
