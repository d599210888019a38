#include "codegen/summary.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "graph/prim/contraction.h"
#include "graph/prim/traits.h"
#include "graph/prim/windows.h"

namespace weldnn::codegen {
namespace {

// Counts stop here, as padding can take one past any integer.
constexpr int64_t kMaxCount = int64_t{1} << 53;

Dim Saturated(const Dim& count) {
  if (HasNoValue(count)) return kMaxCount;
  return count.is_number() ? Min(count, kMaxCount) : count;
}

Dim WindowFlops(const prim::Node& node, const Dim& depth) {
  const auto* conv = node.As<prim::Conv>();
  Dim each = conv != nullptr ? 2 * FloorDiv(depth, conv->groups) : 1;
  int64_t phases = 1;
  for (const prim::WindowAxis& axis : WindowOf(node)) {
    int64_t taps = 0;
    for (const prim::WindowAxis::Phase& phase : axis.phases) taps += phase.taps;
    each = Saturated(each * taps);
    phases *= axis.phase_count();
  }
  // A formula that overflows would refuse the call.
  Dim size = node.type.element_count();
  if (UpperBound(each) > INT64_MAX / kMaxTensorBytes / 2)
    size = Min(size, CeilDiv(kMaxCount, each));
  return FloorDiv(size * each, phases);
}

// As a direct algorithm would count them.
Dim Flops(const prim::Graph& body, const prim::Node& node) {
  if (node.Is<prim::Scan>()) return node.type.element_count();
  if (node.Is<prim::Softmax>()) return 5 * node.type.element_count();
  if (!node.Is<prim::Reduce, prim::MatMul, prim::Scores, prim::Attention,
               prim::Conv, prim::Pool>())
    return 0;
  const ValueType& input = body[node.operands[0]].type;
  if (node.Is<prim::Reduce>()) return input.element_count();
  if (node.Is<prim::Conv, prim::Pool>())
    return WindowFlops(node, input.shape.back());
  if (node.Is<prim::Attention>())
    return 2 * input.element_count() * body[node.operands[1]].shape().back();
  return 2 * node.type.element_count() * input.shape.back();
}

// How many of each node's elements the kernel computes or reads. That is fewer
// than all beneath a gather or a slice, as of a table that is dequantized.
Dims ElementsNeeded(const prim::Graph& body) {
  Dims needed(body.size(), 0);
  std::set<prim::Id> whole(body.outputs.begin(), body.outputs.end());
  for (prim::Id id = body.size() - 1; id >= 0; --id) {
    const prim::Node& node = body[id];
    const Dim all = node.type.element_count();
    const bool passes_on =
        !whole.contains(id) && node.Is<prim::View, prim::Reshape,
                                       prim::Elementwise, prim::FromFields>();
    for (const prim::Id operand : node.operands) {
      const bool is_slice =
          !passes_on && node.Is<prim::View>() &&
          Hint(all) < Hint(body[operand].type.element_count());
      if (is_slice ||
          (node.Is<prim::Gather>() && operand == node.operands[0])) {
        needed[operand] += all;
      } else if (!passes_on) {
        whole.insert(operand);
      } else if (Hint(needed[id]) > Hint(needed[operand])) {
        needed[operand] = needed[id];
      }
    }
    needed[id] = whole.contains(id) ? all : Min(all, needed[id]);
  }
  return needed;
}

const prim::Node* ProductOf(const prim::Graph& body) {
  const prim::Id anchor = AnchorOf(body);
  return anchor >= 0 && TraitsOf(body[anchor]).multiplies ? &body[anchor]
                                                          : nullptr;
}

// The end of a kernel's kind. For float32 there is none.
std::string Arithmetic(const prim::Graph& body) {
  const prim::Node* product = ProductOf(body);
  if (product == nullptr) return "";
  const auto factors = [&](int side) {
    return body[product->operands[side]].type.data_type;
  };
  if (const auto* matmul = product->As<prim::MatMul>();
      matmul != nullptr && matmul->blocks.length > 0)
    return absl::StrCat("-", factors(0), "-", matmul->blocks.bits, "bit");
  return factors(1) == DataType::kFloat32 ? "" : absl::StrCat("-", factors(1));
}

float WinogradGain(const prim::Conv& conv) {
  float gain = 1;
  for (const auto [tile, side] : WinogradAxes(conv)) {
    const int64_t taps = side - tile + 1;
    gain *= static_cast<float>(tile * taps) / static_cast<float>(side);
  }
  return gain;
}

std::string_view WhyFloats(const prim::Graph& body,
                           const prim::FusedGraph& whole) {
  const prim::Node* product = ProductOf(body);
  if (product == nullptr || !IsFloat(body[product->operands[0]].type.data_type))
    return "";
  const auto found = whole.why_floats.find(product->origin);
  return found == whole.why_floats.end() ? "" : found->second;
}

using Steps = std::set<int>;

// Adds the steps of `fused`, whose inputs come from `input_sources`.
void AddSteps(const prim::FusedGraph& fused,
              const std::vector<Steps>& input_sources,
              const prim::FusedGraph& whole, std::vector<StepSummary>& steps) {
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
      AddSteps(*region.loop_body, outer, whole, steps);
    } else {
      const Steps sources = sources_of(region.inputs);
      steps.push_back(Summarize(region.kernel, whole.operators));
      steps.back().why_floats = WhyFloats(region.kernel.body, whole);
      steps.back().sources.assign(sources.begin(), sources.end());
    }
    for (const auto& [origin, reason] : region.refusals)
      steps.back().unfused.push_back(
          {whole.operators[origin], std::string(reason)});
    for (prim::Id id : region.outputs)
      writers[id] = static_cast<int>(steps.size()) - 1;
  }
}

}  // namespace

const ValueType& LargestResult(const prim::Kernel& kernel) {
  const prim::Graph& body = kernel.body;
  const auto bytes = [&](prim::Id id) {
    return Hint(body[id].type.byte_size());
  };
  return body[*std::ranges::max_element(body.outputs, {}, bytes)].type;
}

Dim CountFlops(const prim::Kernel& kernel) {
  const prim::Graph& body = kernel.body;
  const Dims needed = ElementsNeeded(body);
  Dim flops = 0;
  for (prim::Id id = 0; id < body.size(); ++id)
    flops +=
        body[id].Is<prim::Elementwise>() ? needed[id] : Flops(body, body[id]);
  return Saturated(flops);
}

Dim CountBytes(const prim::Kernel& kernel) {
  const prim::Graph& body = kernel.body;
  const Dims needed = ElementsNeeded(body);
  Dim bytes = 0;
  for (prim::Id id = 0; id < body.size(); ++id) {
    if (body[id].Is<prim::Input>())
      bytes += ValueType(body[id].type.data_type, {needed[id]}).byte_size();
  }
  for (prim::Id output : body.outputs) bytes += body[output].type.byte_size();
  return Saturated(bytes);
}

StepSummary Summarize(const prim::Kernel& kernel,
                      const std::vector<std::string>& operators) {
  const prim::Graph& body = kernel.body;
  StepSummary summary{.kind = std::string(Name(kernel.schedule.form))};
  absl::StrAppend(&summary.kind, Arithmetic(body));
  if (kernel.schedule.form == prim::Form::kWinograd)
    summary.winograd_gain = WinogradGain(*ProductOf(body)->As<prim::Conv>());
  std::set<int> working;
  std::set<int> moving;
  for (const prim::Node& node : body.nodes) {
    if (node.origin != prim::kNoOrigin)
      (IsMovement(node) ? moving : working).insert(node.origin);
  }
  // Views are named only where they are all that a kernel does.
  for (int origin : working.empty() ? moving : working)
    summary.operators.push_back(operators[origin]);
  return summary;
}

std::vector<StepSummary> SummarizeSteps(const prim::FusedGraph& fused) {
  std::vector<StepSummary> steps;
  AddSteps(fused, {}, fused, steps);
  return steps;
}

}  // namespace weldnn::codegen
