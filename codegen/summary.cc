#include "codegen/summary.h"

#include <algorithm>
#include <set>

namespace weldnn::codegen {
namespace {

// As a direct algorithm would count them.
int64_t Flops(const prim::Graph& body, const prim::Node& node) {
  const int64_t size = node.type.element_count();
  if (node.Is<prim::Elementwise, prim::Scan>()) return size;
  if (node.Is<prim::Softmax>()) return 5 * size;
  if (!node.Is<prim::Reduce, prim::MatMul, prim::Scores, prim::Attention,
               prim::Conv, prim::Pool>())
    return 0;
  const TensorType& input = body[node.operands[0]].type;
  if (node.Is<prim::Reduce>()) return input.element_count();
  if (!node.Is<prim::Conv, prim::Pool>()) return 2 * size * input.shape.back();
  const auto* conv = node.As<prim::Conv>();
  int64_t flops =
      conv != nullptr ? 2 * size * (input.shape.back() / conv->groups) : size;
  for (const prim::WindowAxis& axis :
       conv != nullptr ? conv->window : node.As<prim::Pool>()->window) {
    int64_t taps = 0;
    for (const prim::WindowAxis::Phase& phase : axis.phases) taps += phase.taps;
    flops = flops * taps / axis.phase_count();
  }
  return flops;
}

}  // namespace

StepSummary Summarize(const prim::Kernel& kernel,
                      const std::vector<std::string>& operators) {
  const prim::Graph& body = kernel.body;
  StepSummary summary{.kind = std::string(Name(kernel.schedule.form))};
  std::set<int> working;
  std::set<int> moving;
  for (const prim::Node& node : body.nodes) {
    summary.flops += Flops(body, node);
    if (node.Is<prim::Input>()) summary.bytes += node.type.byte_size();
    if (node.origin != prim::kNoOrigin)
      (node.IsMovement() ? moving : working).insert(node.origin);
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

}  // namespace weldnn::codegen
