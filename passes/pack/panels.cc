#include "passes/pack/panels.h"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "passes/common/rewrite.h"
#include "passes/pack/ranges.h"
#include "passes/pack/through_views.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// Moves the views above the widening, and then the packing, down to the leaves.
class WidenedPacker {
 public:
  WidenedPacker(prim::Builder& b, const prim::Graph& graph,
                const std::vector<Kind>& kinds, const Panels& panels)
      : b_(b), graph_(graph), kinds_(kinds), panels_(panels), copier_(graph) {}

  // To [batch…, panels, depth, panel]. `views` lie above `id`, the nearest
  // last.
  Id Distribute(Id id, std::vector<Id> views) {
    const prim::Node& node = graph_[id];
    if (kinds_[id] == Kind::kConstant || node.Is<prim::FromFields>()) {
      Id x = copier_.Copy(b_, id);
      for (; !views.empty(); views.pop_back()) {
        prim::Node view = graph_[views.back()];
        view.operands = {x};
        x = b_.Add(view);
      }
      return PackLeaf(x, /*nibbles=*/kinds_[id] != Kind::kConstant);
    }
    if (IsMovement(node)) {
      views.push_back(id);
      return Distribute(node.operands[0], views);
    }
    std::vector<Id> operands = node.operands;
    for (Id& operand : operands) operand = Distribute(operand, views);
    b_.set_origin(node.origin);
    return b_.Add(node.primitive, operands,
                  {node.type.data_type, b_.shape(operands[0])});
  }

 private:
  Id PackLeaf(Id x, bool nibbles) {
    const int rows = panels_.batch_axes;
    const prim::Fields fields = {rows + 1, std::min(FieldBits(b_, x), 4)};
    const Shape given = b_.shape(x).numbers();
    Shape shape(given.begin(), given.begin() + rows);
    const int64_t depth =
        ElementCount(given) / ElementCount(shape) / given.back();
    const int64_t columns = given.back() / panels_.groups;
    shape.insert(shape.end(), {depth, given.back()});
    x = b_.Reshape(x, shape);
    shape.back() = panels_.panel;
    shape.insert(shape.begin() + rows,
                 panels_.groups * CeilDiv(columns, panels_.panel));
    if (b_[x].Is<prim::Splat>())
      return b_.Add(b_[x].primitive, {}, {b_.data_type(x), shape});

    const int64_t down = RunLength(b_, x, rows);
    x = Thin(b_, x, rows, down);
    const int64_t across =
        std::gcd(RunLength(b_, x, rows + 1), std::gcd(columns, panels_.panel));
    x = Pack(b_, Thin(b_, x, rows + 1, across),
             {rows, panels_.groups, panels_.panel / across});
    if (nibbles) {
      const Id words = b_.ToFields(x, fields, DataType::kUint32);
      x = b_.Slice(b_.FromFields(words, fields, b_.data_type(x)), rows + 1, 0,
                   depth / down);
    }
    Shape runs = b_.shape(x).numbers();
    runs.insert(runs.end() - 1, down);
    runs.push_back(across);
    std::vector<int> axes(b_.rank(x));
    std::iota(axes.begin(), axes.end(), 0);
    ++axes.back();
    return b_.Reshape(b_.BroadcastAlong(x, axes, runs), shape);
  }

  prim::Builder& b_;
  const prim::Graph& graph_;
  const std::vector<Kind>& kinds_;
  const Panels& panels_;
  Copier copier_;
};

}  // namespace

Id Pack(prim::Builder& b, Id weights, const Panels& panels) {
  const auto [batch_axes, groups, panel] = panels;
  const int last = b.rank(weights) - 1;
  const Dim columns = FloorDiv(b.shape(weights)[last], groups);
  const auto ending_in = [&](const Dim& outer, const Dim& inner) {
    Dims shape = b.shape(weights);
    shape.back() = outer;
    shape.push_back(inner);
    return shape;
  };
  const Id filled =
      b.FillUp(b.Reshape(weights, ending_in(groups, columns)), last + 1, panel);
  prim::Permutation order(last + 2);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + batch_axes, order.begin() + last,
              order.begin() + last + 1);
  return b.Transpose(
      b.Reshape(filled, ending_in(groups * CeilDiv(columns, panel), panel)),
      order);
}

Id PackWidened(prim::Builder& b, const prim::Graph& graph,
               const std::vector<Kind>& kinds, Id weights,
               const Panels& panels) {
  const int origin = b.origin();
  const Id packed =
      WidenedPacker(b, graph, kinds, panels).Distribute(weights, {});
  b.set_origin(origin);
  Dims shape = graph[weights].shape();
  shape.back() = panels.panel;
  shape.insert(shape.begin() + panels.batch_axes,
               b.shape(packed)[panels.batch_axes]);
  return b.Reshape(packed, shape);
}

}  // namespace weldnn::passes
