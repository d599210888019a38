// Builds graphs of primitives. It infers types but checks nothing: its callers
// start from a validated graph.

#ifndef WELDNN_GRAPH_PRIM_BUILDER_H_
#define WELDNN_GRAPH_PRIM_BUILDER_H_

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "graph/prim/graph.h"

namespace weldnn::prim {

class Builder {
 public:
  // Appends a node as it is.
  Id Add(Primitive primitive, std::vector<Id> operands, ValueType type);
  // Appends a node of another graph whose operands are in this one already.
  Id Add(const Node& node);
  // The origin of the nodes added from now on.
  int origin() const { return origin_; }
  void set_origin(int origin) { origin_ = origin; }

  // References stay valid while nodes are added.
  const Node& operator[](Id id) const { return nodes_[id]; }
  const Dims& shape(Id id) const { return nodes_[id].shape(); }
  DataType data_type(Id id) const { return nodes_[id].type.data_type; }
  int rank(Id id) const { return nodes_[id].type.rank(); }

  Id Scalar(DataType type, Number value);
  // A scalar of any type but float16. It is a Splat if `value` is a number.
  Id Size(DataType type, const Dim& value);
  // A constant of rank 1 that keeps `values`.
  Id Table(std::vector<int32_t> values);
  Id Table(std::vector<float> values);

  // Broadcasts the operands against each other, as NumPy does. Only the number
  // 1 broadcasts: extents that are other formulas are equal in each call.
  Id Apply(Opcode opcode, std::vector<Id> operands);
  // Goes through float32 for float16.
  Id Cast(Id x, DataType type);

  // A view of a view is one view, and one that changes nothing is its operand.
  // The same holds for reshapes.
  Id View(Id x, prim::View view, Dims shape);
  Id Reshape(Id x, Dims shape);
  // The result's axis i is the operand's axis `permutation[i]`.
  Id Transpose(Id x, const std::vector<int>& permutation);
  Id SwapAxes(Id x, int a, int b);
  // `count` elements along `axis`, from `start` on. `step` may be negative.
  Id Slice(Id x, int axis, const Dim& start, const Dim& count,
           int64_t step = 1);
  // Lines the last axes up, as NumPy does. An extent that is not the number 1
  // must equal its match in each call, and takes its formula.
  Id Broadcast(Id x, const Dims& shape);
  // Lines the operand's axis i up with `axes[i]` of `shape`.
  Id BroadcastAlong(Id x, const std::vector<int>& axes, const Dims& shape);

  Id Pad(Id x, const Dims& before, const Dims& after, Number value = 0,
         prim::Pad::Mode mode = prim::Pad::Mode::kConstant);
  // Pads the end of `axis`, up to a multiple of `unit`.
  Id FillUp(Id x, int axis, int64_t unit, Number value = 0);
  Id Concat(std::vector<Id> parts, int axis);
  // `type` is the result's. ToFields fills its last word up with zeros.
  Id FromFields(Id words, const Fields& fields, DataType type);
  Id ToFields(Id x, const Fields& fields, DataType type);
  Id Gather(Id data, Id indices, int axis);
  // Picks along `axis` by `indices` of rank 1.
  Id Take(Id data, Id indices, int axis);
  // `axes` may be in any order, or empty.
  Id Reduce(Opcode combine, Id x, std::vector<int> axes);
  Id MatMul(Id a, Id b);

  Graph Finish(std::vector<Id> outputs) &&;

 private:
  std::deque<Node> nodes_;
  int origin_ = kNoOrigin;
};

}  // namespace weldnn::prim

#endif  // WELDNN_GRAPH_PRIM_BUILDER_H_
