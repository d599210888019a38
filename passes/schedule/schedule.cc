#include "passes/schedule/schedule.h"

#include <algorithm>

#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/schedule/cost_model.h"
#include "passes/schedule/tiling.h"

namespace weldnn::passes {
namespace {

using prim::Form;
using prim::Id;

// Enough for threads that run late to be helped out.
constexpr int64_t kTasksPerThread = 8;

Form FormOf(const prim::Graph& body, Id anchor) {
  if (anchor < 0) return Form::kMap;
  const prim::Node& node = body[anchor];
  return IsChannelwise(body, node) ? Form::kWindow : TraitsOf(node).form;
}

double EstimateCycles(const prim::Graph& body, const Target& target) {
  double cycles = 0;
  for (const prim::Node& node : body.nodes) {
    if (IsMovement(node)) continue;
    const auto* elementwise = node.As<prim::Elementwise>();
    const bool costly = elementwise != nullptr && IsCostly(elementwise->opcode);
    const double per_vector = costly || TraitsOf(node).slow
                                  ? cost::kSlowVectorCycles
                                  : cost::kQuickVectorCycles;
    cycles += per_vector * node.type.element_count() / target.lanes;
    if (TraitsOf(node).multiplies && !IsChannelwise(body, node))
      cycles += ComputeCycles(ContractionOf(body, node), target);
  }
  return cycles;
}

// Tiles read their input by scalars, once for each panel. That suits only an
// input that is in memory already, with its depth in a row.
bool NeedsStaging(const prim::Kernel& kernel, const prim::Node& node,
                  const Target& target) {
  const prim::Graph& body = kernel.body;
  if (ContractionOf(body, node).points > 1) return false;
  const Id source = SkipViews(body, node.operands[0]);
  if (!body[source].Is<prim::Input>() &&
      std::ranges::count(kernel.hoisted, source) == 0)
    return true;
  return !HasContiguousRows(body, node.operands[0]) &&
         CanStage(body, node, target);
}

}  // namespace

prim::Schedule ChooseSchedule(const prim::Kernel& kernel, const Target& target,
                              int threads) {
  const prim::Graph& body = kernel.body;
  const Id anchor = AnchorOf(body);
  const Form form = FormOf(body, anchor);
  if (form == Form::kScatter ||
      EstimateCycles(body, target) < cost::kHandOverCycles)
    threads = 1;
  if (form == Form::kAttention)
    return ScheduleAttention(body, body[anchor], target, threads);
  if (form == Form::kTiled)
    return ScheduleContraction(body, body[anchor],
                               NeedsStaging(kernel, body[anchor], target),
                               target, threads);
  return {form, threads > 1 ? threads * kTasksPerThread : 1, threads > 1};
}

}  // namespace weldnn::passes
