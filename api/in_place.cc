#include "api/in_place.h"

#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "graph/prim/views.h"

namespace weldnn {
namespace {

using prim::Id;

bool Contains(const std::vector<Id>& ids, Id id) {
  return std::ranges::find(ids, id) != ids.end();
}

bool IsInput(const prim::Node& node, int64_t index) {
  return node.Is<prim::Input>() && node.As<prim::Input>()->index == index;
}

// A kernel that transposes in tiles may compute an element twice. It has no
// cause to while no view strides along its innermost axis.
bool KeepsToRows(const prim::Graph& body, Id id) {
  const prim::Node& node = body[id];
  if (const auto* view = node.As<prim::View>()) {
    const int axis = prim::InnermostAxis(node.shape());
    return axis < 0 || view->axes[axis].source == prim::View::kBroadcast ||
           HasContiguousRows(body, id);
  }
  return node.Is<prim::Input, prim::Splat, prim::Elementwise, prim::Reshape,
                 prim::Reduce>();
}

// Whether the kernel reads an element of its input `source` only on the way to
// the same element of `result`, or to a reduction of that element's row. One
// task does both, and has reduced the row before it writes to it.
bool ReadsBeforeWriting(const prim::Kernel& kernel, int64_t source, Id result) {
  const prim::Graph& body = kernel.body;
  std::vector<bool> reads(body.size());
  for (Id id = 0; id < body.size(); ++id) {
    const prim::Node& node = body[id];
    if (!KeepsToRows(body, id)) return false;
    if (node.Is<prim::Reduce>()) continue;
    reads[id] = IsInput(node, source) ||
                std::ranges::any_of(node.operands,
                                    [&](Id operand) { return reads[operand]; });
    if (reads[id] && (node.Is<prim::View>() || Contains(kernel.hoisted, id) ||
                      (id != result && Contains(body.outputs, id)))) {
      return false;
    }
  }
  return true;
}

bool CanOverwrite(const prim::FusedGraph& fused, int input, int output) {
  const Id result = fused.graph.outputs[output];
  // Parts of these are written by regions that do not name them.
  if (fused.graph[result].Is<prim::Concat, prim::Scatter, prim::Loop>()) {
    return false;
  }
  bool written = false;
  for (const prim::Region& region : fused.regions) {
    const auto source = std::ranges::find_if(
        region.inputs, [&](Id id) { return IsInput(fused.graph[id], input); });
    const bool reads = source != region.inputs.end();
    if (reads && written) return false;
    const auto place = std::ranges::find(region.outputs, result);
    if (place == region.outputs.end()) continue;
    written = true;
    if (!reads) continue;
    if (!ReadsBeforeWriting(
            region.kernel, source - region.inputs.begin(),
            region.kernel.body.outputs[place - region.outputs.begin()])) {
      return false;
    }
  }
  return true;
}

}  // namespace

void AllowInPlace(const prim::FusedGraph& fused, int input, int output,
                  Program& program) {
  program.in_place = {input, output};
  if (CanOverwrite(fused, input, output)) return;
  program.in_place->copy = program.arena_bytes;
  program.arena_bytes +=
      RoundUp(program.inputs[input].type.byte_size(), Buffer::kAlignment);
}

}  // namespace weldnn
