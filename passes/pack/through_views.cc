#include "passes/pack/through_views.h"

#include <algorithm>
#include <numeric>

#include "base/dim.h"
#include "graph/prim/views.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// The axes of a reshape's operand that a step along `axis` of its result moves
// along, from the innermost out. None if that axis begins inside one of them.
std::vector<int> SourceAxes(const Dims& from, const Dims& to, int axis) {
  const Dim stride = StridesOf(to)[axis];
  const Dims strides = StridesOf(from);
  std::vector<int> axes;
  for (int source = static_cast<int>(from.size()) - 1; source >= 0; --source) {
    if (strides[source] == stride || !axes.empty()) axes.push_back(source);
  }
  return axes;
}

}  // namespace

std::optional<std::vector<Id>> OperandsOf(prim::Builder& b, Id x,
                                          prim::Opcode opcode) {
  std::vector<Id> views;
  for (; b[x].Is<prim::View, prim::Reshape>(); x = b[x].operands[0])
    views.push_back(x);
  if (!b[x].Is(opcode)) return std::nullopt;
  std::ranges::reverse(views);
  std::vector<Id> operands = b[x].operands;
  for (Id& operand : operands) {
    for (const Id view : views)
      operand = b.Add({b[view].primitive, {operand}, b[view].type});
  }
  return operands;
}

std::optional<Centered> AsCentered(prim::Builder& b, Id x) {
  const auto terms = OperandsOf(b, x, prim::Opcode::kSub);
  const auto cast =
      OperandsOf(b, terms ? terms->front() : x, prim::Opcode::kCast);
  if (!cast || BitWidth(b.data_type(cast->front())) != 8) return std::nullopt;
  return Centered{cast->front(),
                  terms ? terms->back()
                        : b.Broadcast(b.Scalar(b.data_type(x), 0), b.shape(x))};
}

int64_t RunLength(const prim::Builder& b, Id x, int axis) {
  const prim::Node& node = b[x];
  if (!node.shape()[axis].is_number()) return 1;
  const int64_t extent = node.shape()[axis].number();
  if (node.Is<prim::Splat>()) return extent;
  if (!node.Is<prim::View, prim::Reshape>() || extent == 1) return 1;
  const Id operand = node.operands[0];
  if (const auto* view = node.As<prim::View>()) {
    const auto [source, step] = view->axes[axis];
    if (source == prim::View::kBroadcast) return extent;
    if (step != 1 || !view->origin[source].is_number()) return 1;
    return std::gcd(std::gcd(extent, view->origin[source].number()),
                    RunLength(b, operand, source));
  }
  int64_t length = 1;
  for (int source : SourceAxes(b.shape(operand), node.shape(), axis)) {
    const int64_t run = RunLength(b, operand, source);
    length *= run;
    if (b.shape(operand)[source] != run) break;
  }
  return std::gcd(extent, length);
}

Id Thin(prim::Builder& b, Id x, int axis, int64_t length) {
  if (length == 1) return x;
  const prim::Node& node = b[x];
  Shape shape = node.shape().numbers();
  shape[axis] /= length;
  Id operand = node.operands[0];
  if (node.Is<prim::View>()) {
    prim::View view = *node.As<prim::View>();
    if (const int source = view.axes[axis].source;
        source != prim::View::kBroadcast) {
      view.origin[source] = FloorDiv(view.origin[source], length);
      operand = Thin(b, operand, source, length);
    }
    return b.View(operand, view, shape);
  }
  for (int source : SourceAxes(b.shape(operand), node.shape(), axis)) {
    const int64_t part = std::gcd(length, RunLength(b, operand, source));
    operand = Thin(b, operand, source, part);
    length /= part;
  }
  return b.Reshape(operand, shape);
}

}  // namespace weldnn::passes
