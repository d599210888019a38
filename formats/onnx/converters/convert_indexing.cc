// Gathers, scatters and other operators that go by positions.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/element.h"
#include "formats/onnx/converters/converters.h"
#include "formats/onnx/fold_sizes.h"

namespace weldnn::onnx {
namespace {

// A scatter with a reduction takes a step for each update that may meet
// another.
constexpr int64_t kMaxScatterSteps = 1024;

Outputs Gather(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(0));
  WELDNN_RETURN_IF_ERROR(CheckIndices(node, 1, {input.shape[axis]}));
  Dims shape = input.shape;
  const Dims& indices = node.Type(1).shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.begin(),
               indices.end());
  if (std::ranges::count(shape, Dim(0)) > 0) {
    return Output(Binding::Empty({input.data_type, shape}));
  }
  return Output(node, node.Gather(node.Input(0), node.Input(1), axis));
}

Outputs GatherElements(NodeView& node) {
  const int rank = node.Type(0).rank();
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(0));
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(1, rank, rank));
  WELDNN_RETURN_IF_ERROR(CheckIndices(node, 1, {node.Type(0).shape[axis]}));
  // The indices may cover only a corner of the data.
  Operand x = node.Input(0);
  for (int other = 0; other < rank; ++other) {
    if (other != axis) x = node.Slice(x, other, 0, shape[other]);
  }
  return Output(node, node.Apply(Op::kGatherElements, {x, node.Input(1)},
                                 {{"axis", axis}}));
}

// The shape of input 1, whose rows index the data after `batch` axes.
absl::StatusOr<Dims> CheckIndexRows(NodeView& node, int64_t batch) {
  WELDNN_ASSIGN_OR_RETURN(const Dims data, node.ShapeOf(0, 1));
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(1, 1));
  const int64_t width = node.sizes().Settle(
      shape.back(), "needs rows of indices of a fixed length");
  shape.back() = width;
  if (batch < 0 || batch >= std::ssize(shape) ||
      batch + width > std::ssize(data)) {
    return Invalid("indices of ", shape, " do not fit data of ", data, " with ",
                   batch, " batch axes");
  }
  const auto first = data.begin() + batch;
  WELDNN_RETURN_IF_ERROR(CheckIndices(node, 1, Dims(first, first + width)));
  return shape;
}

Outputs GatherND(NodeView& node) {
  const int64_t batch = node.Int("batch_dims", 0);
  WELDNN_ASSIGN_OR_RETURN(Dims column, CheckIndexRows(node, batch));
  column.back() = 1;
  const int64_t last = std::ssize(column) - 1;
  std::vector<Operand> parts(batch);
  for (int64_t axis = 0; axis < batch; ++axis) {
    parts[axis] =
        node.Expand(node.Iota(node.Type(0).shape[axis], last - axis), column);
  }
  parts.push_back(node.Cast(node.Input(1), DataType::kInt64));
  return Output(node, node.Apply(Op::kGatherND,
                                 {node.Input(0), node.Concat(parts, last)}));
}

// A scatter whose indices and updates can be taken in turns along `axis`, with
// no position hit twice in one turn.
struct Scatter {
  Op scatter;
  Op gather;
  Attributes attributes;
  Operand indices;
  Operand updates;
  int64_t axis;
};

absl::StatusOr<Operand> ApplyScatter(NodeView& node, Operand x,
                                     const Scatter& call) {
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const std::string reduction = node.String("reduction", "none");
  if (reduction == "none") {
    return node.Apply(call.scatter, {x, call.indices, call.updates},
                      call.attributes);
  }
  const NameMap<Op> reductions = {
      {"add", node.Bound(0).is_bool ? Op::kLogicalOr : Op::kAdd},
      {"mul", Op::kMul},
      {"max", Op::kMax},
      {"min", Op::kMin}};
  if (!reductions.contains(reduction))
    return Unsupported("reduction=", reduction);
  const int64_t steps =
      node.sizes().Settle(node.TypeOf(call.indices).shape[call.axis],
                          "takes a step for each update");
  if (steps > kMaxScatterSteps) {
    return Unsupported("a reduction of more than ", kMaxScatterSteps,
                       " updates outside a session");
  }
  // Only here does a scatter compute.
  const DataType type = ArithmeticType(node.Type(0).data_type);
  x = node.Cast(x, type);
  const Operand updates = node.Cast(call.updates, type);
  for (int64_t step = 0; step < steps; ++step) {
    const Operand at = node.Slice(call.indices, call.axis, step, 1);
    const Operand value =
        node.Binary(reductions.at(reduction),
                    node.Apply(call.gather, {x, at}, call.attributes),
                    node.Slice(updates, call.axis, step, 1));
    x = node.Apply(call.scatter, {x, at, value}, call.attributes);
  }
  return x;
}

Outputs ScatterElements(NodeView& node) {
  const int rank = node.Type(0).rank();
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(0));
  if (node.Bound(1).is_empty()) {
    node.Ignore("reduction");
    return Output(node.Bound(0));
  }
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(1, rank, rank));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, shape));
  WELDNN_RETURN_IF_ERROR(CheckIndices(node, 1, {node.Type(0).shape[axis]}));
  // The indices may cover only a corner of the data, which is put back then.
  const Dims& whole = node.Type(0).shape;
  std::vector<Operand> corners = {node.Input(0)};
  std::vector<int> narrowed;
  for (int other = 0; other < rank; ++other) {
    if (other == axis ||
        node.sizes().Equal(shape[other], whole[other], "covers all its data"))
      continue;
    narrowed.push_back(other);
    corners.push_back(node.Slice(corners.back(), other, 0, shape[other]));
  }
  WELDNN_ASSIGN_OR_RETURN(Operand y, ApplyScatter(node, corners.back(),
                                                  {Op::kScatterElements,
                                                   Op::kGatherElements,
                                                   {{"axis", axis}},
                                                   node.Input(1),
                                                   node.Input(2),
                                                   axis}));
  for (size_t i = narrowed.size(); i-- > 0;) {
    const int other = narrowed[i];
    const Operand rest = node.Slice(corners[i], other, shape[other],
                                    whole[other] - shape[other]);
    y = node.Concat({y, node.Cast(rest, node.TypeOf(y).data_type)}, other);
  }
  return Output(node, y);
}

Outputs ScatterND(NodeView& node) {
  if (node.Bound(2).is_empty()) {
    node.Ignore("reduction");
    return Output(node.Bound(0));
  }
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, CheckIndexRows(node, 0));
  const Dims& data = node.Type(0).shape;
  Dims updates(data.begin() + shape.back().number(), data.end());
  Dims given(shape.begin(), shape.end() - 1);
  const Dim rows = Product(given);
  given.insert(given.end(), updates.begin(), updates.end());
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, given));
  updates.insert(updates.begin(), rows);
  const Operand x = node.Input(0);
  WELDNN_ASSIGN_OR_RETURN(const Operand y,
                          ApplyScatter(node, x,
                                       {Op::kScatterND,
                                        Op::kGatherND,
                                        {},
                                        node.InputAs(1, {rows, shape.back()}),
                                        node.InputAs(2, updates),
                                        0}));
  return Output(node, y);
}

Outputs TensorScatter(NodeView& node) {
  const int rank = node.Type(0).rank();
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(-2));
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(1, rank, rank));
  if (axis == 0) return Invalid("axis must not be the batch axis");
  const Dim capacity = node.Type(0).shape[axis];
  if (!node.sizes().DemandAtLeast(capacity, shape[axis],
                                  "needs a cache that holds the update")) {
    return Invalid("the update has ", shape[axis],
                   " entries, but the cache only ", capacity);
  }
  Operand at = node.Iota(shape[axis], rank - 1 - axis);
  if (node.Has(2)) {
    Dims batch(rank, Dim(1));
    batch.front() = shape.front();
    at = node.Add(at, node.InputAs(2, batch));
  }
  if (const std::string mode = node.String("mode", "linear");
      mode == "circular") {
    const Operand size = node.Size(capacity);
    at = node.Sub(at, node.Mul(node.Div(at, size), size));
  } else if (mode != "linear") {
    return Unsupported("mode=", mode);
  } else if (node.Has(2)) {
    node.unchecked().push_back({.indices = node.Input(2),
                                .sizes = {capacity - shape[axis] + 1},
                                .input = "write_indices"});
  }
  // A float16 cache stays float16, and is not widened for a few new entries.
  WELDNN_ASSIGN_OR_RETURN(const Operand cache,
                          Binding(node.Bound(0)).ToOperand(node.builder()));
  const Operand update = node.Cast(node.Input(1), node.TypeOf(cache).data_type);
  return Output(node, node.Apply(Op::kScatterElements,
                                 {cache, node.Expand(at, shape), update},
                                 {{"axis", axis}}));
}

absl::StatusOr<Dim> ReadDepth(NodeView& node) {
  if (node.Bound(1).sizes) {
    if (const std::optional<Dim> depth =
            WholeNumber(node.Bound(1), node.sizes()))
      return *depth;
  }
  WELDNN_ASSIGN_OR_RETURN(const Number given, node.KnownScalar(1));
  const auto size = given.As<double>();
  if (!(size >= 1) || size > kMaxDimension) {
    return Invalid("depth is ", size, ", but must be from 1 to ",
                   kMaxDimension);
  }
  return static_cast<int64_t>(size);
}

Outputs OneHot(NodeView& node) {
  Dims shape = node.Type(0).shape;
  const int64_t rank = std::ssize(shape);
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis,
                          ResolveAxis(node.Int("axis", -1), rank + 1));
  WELDNN_ASSIGN_OR_RETURN(const Dim depth, ReadDepth(node));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, {2}));
  shape.insert(shape.begin() + axis, 1);
  Operand index = node.Cast(node.InputAs(0, shape), DataType::kInt64);
  if (node.opset() >= 11)
    index = node.Where(node.Less(index, 0), node.Add(index, node.Size(depth)),
                       index);
  const Operand values = node.Input(2);
  const Operand y =
      node.Where(node.Equal(index, node.Iota(depth, rank - axis)),
                 node.Slice(values, 0, 1, 1), node.Slice(values, 0, 0, 1));
  return Output(Declare(node, y, node.Declared(2), node.Bound(2).is_bool));
}

Outputs ReverseSequence(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(0, 2));
  WELDNN_ASSIGN_OR_RETURN(
      const Ints axes,
      ResolveAxes({node.Int("time_axis", 0), node.Int("batch_axis", 1)}, 2));
  const int64_t time = axes[0];
  Dims batch(shape.size(), Dim(1));
  batch[axes[1]] = shape[axes[1]];
  const Operand length = node.InputAs(1, batch);
  node.unchecked().push_back({.indices = length,
                              .sizes = {shape[time] + 1},
                              .input = "sequence_lens"});
  const Operand step = node.Iota(shape[time], std::ssize(shape) - 1 - time);
  const Operand from = node.Where(node.Less(step, length),
                                  node.Sub(node.Sub(length, 1), step), step);
  return Output(node, node.Apply(Op::kGatherElements,
                                 {node.Input(0), node.Expand(from, shape)},
                                 {{"axis", time}}));
}

Outputs Trilu(NodeView& node) {
  const bool upper = node.Flag("upper", true);
  if (node.Bound(0).is_empty()) return Output(node.Bound(0));
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(0, 2));
  const Operand x = node.Input(0);
  if (node.Has(1) && !node.Bound(1).known) {
    const Operand diagonal =
        node.Sub(node.Iota(shape.back()), node.Iota(shape.end()[-2], 1));
    const Operand k = node.InputAs(1, {});
    return Output(node, node.Where(upper ? node.Less(diagonal, k)
                                         : node.Less(k, diagonal),
                                   0, x));
  }
  WELDNN_ASSIGN_OR_RETURN(const Number k,
                          node.Has(1) ? node.KnownScalar(1) : Number(0));
  return Output(node, node.builder().Triangular(
                          x, {upper, k.CastTo(DataType::kInt32).As<int64_t>(),
                              node.label()}));
}

constexpr Converter kConverters[] = {
    {"Gather", 2, 2, Gather, Float16::kKept},
    {"GatherElements", 2, 2, GatherElements, Float16::kKept},
    {"GatherND", 2, 2, GatherND, Float16::kKept},
    {"OneHot", 3, 3, OneHot},
    {"ReverseSequence", 2, 2, ReverseSequence, Float16::kKept},
    {"Scatter", 3, 3, ScatterElements, Float16::kKept},
    {"ScatterElements", 3, 3, ScatterElements, Float16::kKept},
    {"ScatterND", 3, 3, ScatterND, Float16::kKept},
    {"TensorScatter", 2, 3, TensorScatter, Float16::kKept},
    {"Trilu", 1, 2, Trilu, Float16::kKept},
};

}  // namespace

absl::Span<const Converter> IndexingConverters() { return kConverters; }

}  // namespace weldnn::onnx
