#include "graph/prim/aliasing.h"

#include <algorithm>

#include "graph/prim/traits.h"
#include "graph/prim/views.h"

namespace weldnn::prim {
namespace {

bool Contains(const std::vector<Id>& ids, Id id) {
  return std::ranges::find(ids, id) != ids.end();
}

bool IsInput(const Node& node, int64_t index) {
  return node.Is<Input>() && node.As<Input>()->index == index;
}

// A kernel that transposes in tiles may compute an element twice. It has no
// cause to while no view strides along its innermost axis.
bool KeepsToRows(const Graph& body, Id id) {
  const Node& node = body[id];
  if (const auto* view = node.As<View>()) {
    const int axis = InnermostAxis(node.shape());
    return axis < 0 || view->axes[axis].source == View::kBroadcast ||
           HasContiguousRows(body, id);
  }
  // The last vector of an open row or strip steps back.
  if (node.Is<Reduce>()) return body[node.operands[0]].type.is_fixed();
  return node.Is<Input, Splat, Elementwise, Reshape>();
}

// Whether the kernel reads an element of its input `source` only on the way to
// the same element of `result`, or to a reduction of that element's row. One
// task does both, and has reduced the row before it writes to it.
bool ReadsBeforeWriting(const Kernel& kernel, int64_t source, Id result) {
  const Graph& body = kernel.body;
  std::vector<bool> reads(body.size());
  for (Id id = 0; id < body.size(); ++id) {
    const Node& node = body[id];
    if (!KeepsToRows(body, id)) return false;
    if (node.Is<Reduce>()) continue;
    reads[id] = IsInput(node, source) ||
                std::ranges::any_of(node.operands,
                                    [&](Id operand) { return reads[operand]; });
    if (reads[id] && (node.Is<View>() || Contains(kernel.hoisted, id) ||
                      (id != result && Contains(body.outputs, id)))) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Part> PartsOf(const Graph& graph, const Node& node) {
  switch (TraitsOf(node).holds) {
    case Holds::kNoOperand:
      return {};
    case Holds::kOldValue:
      return {{node.operands[0]}};
    case Holds::kFirstEntry:
      return {{.value = node.operands[0], .is_entry = true}};
    case Holds::kSlices:
      break;
  }
  const int axis = node.As<Concat>()->axis;
  std::vector<Part> parts;
  Dim first = 0;
  for (Id operand : node.operands) {
    parts.push_back({operand, axis, first});
    first += graph[operand].shape()[axis];
  }
  return parts;
}

size_t CountParts(const Node& node) {
  const Holds holds = TraitsOf(node).holds;
  if (holds == Holds::kSlices) return node.operands.size();
  return holds == Holds::kNoOperand ? 0 : 1;
}

bool OverwritesParts(const Node& node) {
  return TraitsOf(node).holds == Holds::kOldValue;
}

bool ComesWithPlace(const Node& node) {
  return TraitsOf(node).work == Work::kNone && CountParts(node) == 0;
}

bool CanOverwrite(const FusedGraph& fused, int input, int output) {
  const Id result = fused.graph.outputs[output];
  // Parts of these are written by regions that do not name them.
  if (CountParts(fused.graph[result]) > 0) return false;
  bool written = false;
  for (const Region& region : fused.regions) {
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

}  // namespace weldnn::prim
