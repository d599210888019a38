#include "passes/schedule/schedule.h"

#include <algorithm>
#include <utility>

#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/schedule/attention.h"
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
    cycles += per_vector * Hint(node.type.element_count()) / target.lanes;
    if (IsChannelwise(body, node)) {
      const auto& [y, x] = WindowOf(node);
      const double taps =
          node.Is<prim::Conv>()
              ? static_cast<double>(Hint(ContractionOf(body, node).depth))
              : static_cast<double>(y.max_taps()) * x.max_taps();
      cycles += cost::kFmaCycles * taps * Hint(node.type.element_count()) /
                target.lanes;
    } else if (TraitsOf(node).multiplies) {
      cycles += ComputeCycles(ContractionOf(body, node), target);
    }
  }
  return cycles;
}

// Positive in the calls that have enough work to hand some over. The cycles are
// taken to grow as the largest part of the work does.
Dim IsWorthSharing(const prim::Graph& body, const Target& target) {
  const double cycles = EstimateCycles(body, target);
  Dim largest = 1;
  for (const prim::Node& node : body.nodes) {
    if (IsMovement(node)) continue;
    Dim work = node.type.element_count();
    if (TraitsOf(node).multiplies && !IsChannelwise(body, node))
      work *= ContractionOf(body, node).depth;
    const bool is_open = !work.is_number();
    if (std::pair(is_open, Hint(work)) >
            std::pair(!largest.is_number(), Hint(largest)) &&
        !HasNoValue(work)) {
      largest = work;
    }
  }
  // In few enough units that no size overflows them.
  largest = FloorDiv(largest, std::max<int64_t>(CommonFactor(largest), 1));
  if (largest.is_number()) return cycles >= cost::kHandOverCycles;
  const double enough = Hint(largest) * cost::kHandOverCycles / cycles;
  return largest - static_cast<int64_t>(std::clamp(enough, 0.0, 0x1p60));
}

// Whether each row is made of several runs, as where heads are joined.
bool HasPiecedRows(const prim::Graph& body, Id id) {
  const Dim length = body[id].shape().back();
  for (; body[id].Is<prim::View, prim::Reshape>(); id = body[id].operands[0]) {
    const Dims& shape = body[id].shape();
    if (body[id].Is<prim::View>() && !shape.empty() &&
        !IsAtLeast(shape.back(), length))
      return true;
  }
  return false;
}

// Tiles read their input by scalars, once for each panel. That suits only an
// input that is in memory already, with its depth in a row.
bool NeedsStaging(const prim::Kernel& kernel, const prim::Node& node,
                  const Target& target) {
  const prim::Graph& body = kernel.body;
  if (ContractionOf(body, node).points > 1) return false;
  // A word must not straddle two runs.
  if (ContractionOf(body, node).factors.per_word() > 1) {
    const prim::Node* input = &body[node.operands[0]];
    if (input->Is<prim::Reshape>()) input = &body[input->operands[0]];
    return !input->Is<prim::Input>() || input->shape().empty() ||
           Mod(input->shape().back(), prim::PerWord(input->type.data_type)) !=
               0;
  }
  const Id source = SkipViews(body, node.operands[0]);
  if (!body[source].Is<prim::Input>() &&
      std::ranges::count(kernel.hoisted, source) == 0)
    return true;
  // Open rows need a register each, which leaves none for finding the runs.
  const bool is_scattered = !HasContiguousRows(body, node.operands[0]) ||
                            (!ContractionOf(body, node).rows().is_number() &&
                             HasPiecedRows(body, node.operands[0]));
  return is_scattered && CanStage(body, node, target);
}

}  // namespace

prim::Schedule ChooseSchedule(const prim::Kernel& kernel, const Target& target,
                              int threads) {
  const prim::Graph& body = kernel.body;
  const Id anchor = AnchorOf(body);
  const Form form = FormOf(body, anchor);
  const Dim parallel =
      threads > 1 && form != Form::kScatter ? IsWorthSharing(body, target) : 0;
  if (IsAtMost(parallel, 0)) threads = 1;
  prim::Schedule schedule = {form, threads > 1 ? threads * kTasksPerThread : 1};
  if (form == Form::kAttention)
    schedule = ScheduleAttention(body, body[anchor], target, threads);
  if (form == Form::kTiled) {
    schedule = ScheduleContraction(body, body[anchor],
                                   NeedsStaging(kernel, body[anchor], target),
                                   target, threads);
  }
  schedule.parallel = IsAtLeast(parallel, 1) ? 1 : threads > 1 ? parallel : 0;
  return schedule;
}

}  // namespace weldnn::passes
