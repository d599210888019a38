#include "graph/prim/builder.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <numeric>

#include "base/dim.h"
#include "base/element.h"
#include "graph/prim/views.h"

namespace weldnn::prim {
namespace {

template <typename T>
Id AddTable(Builder& builder, DataType type, std::vector<T> values) {
  const auto owner = std::make_shared<std::vector<T>>(std::move(values));
  const TensorType table{type, {std::ssize(*owner)}};
  return builder.Add(Constant{Buffer(owner, owner->data(), table.byte_size())},
                     {}, table);
}

// One formula for two extents that are equal in each call.
Dim Common(const Dim& a, const Dim& b) { return b.is_number() ? b : a; }

Dims BroadcastShapes(Dims a, const Dims& b) {
  if (a.size() < b.size()) a.insert(a.begin(), b.size() - a.size(), Dim(1));
  std::transform(b.rbegin(), b.rend(), a.rbegin(), a.rbegin(),
                 [](const Dim& y, const Dim& x) {
                   return x == 1 ? y : y == 1 ? x : Common(x, y);
                 });
  return a;
}

}  // namespace

Id Builder::Add(Primitive primitive, std::vector<Id> operands, ValueType type) {
  nodes_.push_back(
      {std::move(primitive), std::move(operands), std::move(type), origin_});
  return static_cast<Id>(nodes_.size()) - 1;
}

Id Builder::Add(const Node& node) {
  if (const auto* view = node.As<prim::View>())
    return View(node.operands[0], *view, node.shape());
  if (node.Is<prim::Reshape>()) return Reshape(node.operands[0], node.shape());
  return Add(node.primitive, node.operands, node.type);
}

Id Builder::Scalar(DataType type, Number value) {
  return Add(Splat{value.CastTo(type)}, {}, {type, {}});
}

Id Builder::Size(DataType type, const Dim& value) {
  if (value.is_number()) return Scalar(type, value.number());
  const DataType index = type == DataType::kInt32 ? type : DataType::kInt64;
  return Cast(Add(prim::Size{value}, {}, {index, {}}), type);
}

Id Builder::Table(std::vector<int32_t> values) {
  return AddTable(*this, DataType::kInt32, std::move(values));
}

Id Builder::Table(std::vector<float> values) {
  return AddTable(*this, DataType::kFloat32, std::move(values));
}

Id Builder::Apply(Opcode opcode, std::vector<Id> operands) {
  ValueType type{data_type(operands.back()), {}};
  if (TraitsOf(opcode).typing == Typing::kComparison)
    type.data_type = DataType::kUint8;
  for (Id operand : operands)
    type.shape = BroadcastShapes(type.shape, shape(operand));
  for (Id& operand : operands) operand = Broadcast(operand, type.shape);
  return Add(Elementwise{opcode}, std::move(operands), type);
}

Id Builder::Cast(Id x, DataType type) {
  const DataType from = data_type(x);
  if (from == type) return x;
  if (IsHalf(from) && type != DataType::kFloat32)
    return Cast(Cast(x, DataType::kFloat32), type);
  // The way from an integer must not round twice.
  if (IsHalf(type) && !IsFloat(from)) {
    x = Cast(x, type == DataType::kBFloat16 && BitWidth(from) > 16
                    ? DataType::kFloat64
                    : DataType::kFloat32);
  }
  if (const auto* splat = nodes_[x].As<Splat>();
      splat != nullptr && IsFloat(type)) {
    return Add(Splat{splat->value.CastTo(type)}, {}, {type, shape(x)});
  }
  return Add(Elementwise{Opcode::kCast}, {x}, {type, shape(x)});
}

Id Builder::View(Id x, prim::View view, Dims shape) {
  if (nodes_[x].Is<Splat, prim::Size>())
    return Add(nodes_[x].primitive, {}, {data_type(x), std::move(shape)});
  if (const auto* inner = nodes_[x].As<prim::View>()) {
    const Id source = nodes_[x].operands[0];
    const bool conforms = (view.conforms || inner->conforms) &&
                          IsWhole(view, this->shape(x), shape) &&
                          IsWhole(*inner, this->shape(source), this->shape(x));
    view = Compose(view, *inner);
    x = source;
    view.conforms = conforms && !IsWhole(view, this->shape(x), shape);
  }
  if (shape == this->shape(x) && KeepsOrder(view, shape, shape)) return x;
  return Add(std::move(view), {x}, {data_type(x), std::move(shape)});
}

Id Builder::Reshape(Id x, Dims shape) {
  if (nodes_[x].Is<prim::Reshape>()) x = nodes_[x].operands[0];
  if (shape == this->shape(x)) return x;
  if (nodes_[x].Is<Splat, prim::Size>() ||
      (nodes_[x].Is<Constant>() && shape.is_fixed())) {
    return Add(nodes_[x].primitive, {}, {data_type(x), std::move(shape)});
  }
  return Add(prim::Reshape{}, {x}, {data_type(x), std::move(shape)});
}

Id Builder::Transpose(Id x, const std::vector<int>& permutation) {
  prim::View view = IdentityView(rank(x));
  for (size_t i = 0; i < permutation.size(); ++i)
    view.axes[i].source = permutation[i];
  return View(x, std::move(view), Permute(shape(x), permutation));
}

Id Builder::SwapAxes(Id x, int a, int b) {
  Permutation order(rank(x));
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[a], order[b]);
  return Transpose(x, order);
}

Id Builder::Slice(Id x, int axis, const Dim& start, const Dim& count,
                  int64_t step) {
  prim::View view = IdentityView(rank(x));
  view.axes[axis].step = count == 1 ? 1 : step;
  view.origin[axis] = start;
  Dims result = shape(x);
  result[axis] = count;
  return View(x, std::move(view), std::move(result));
}

Id Builder::Broadcast(Id x, const Dims& shape) {
  std::vector<int> axes(rank(x));
  std::iota(axes.begin(), axes.end(), std::ssize(shape) - rank(x));
  return BroadcastAlong(x, axes, shape);
}

Id Builder::BroadcastAlong(Id x, const std::vector<int>& axes,
                           const Dims& shape) {
  prim::View view{.axes = std::vector<prim::View::Axis>(
                      shape.size(), {prim::View::kBroadcast}),
                  .origin = Dims(rank(x))};
  Dims conformed = this->shape(x);
  for (int source = 0; source < rank(x); ++source) {
    if (conformed[source] == 1 && shape[axes[source]] != 1) continue;
    view.axes[axes[source]].source = source;
    conformed[source] = shape[axes[source]];
  }
  view.conforms =
      conformed != this->shape(x) && IsWhole(view, conformed, shape);
  return View(x, std::move(view), shape);
}

Id Builder::Pad(Id x, const Dims& before, const Dims& after, Number value,
                prim::Pad::Mode mode) {
  ValueType type = nodes_[x].type;
  for (int axis = 0; axis < type.rank(); ++axis)
    type.shape[axis] += before[axis] + after[axis];
  if (type == nodes_[x].type) return x;
  return Add(prim::Pad{before, mode, value.CastTo(type.data_type)}, {x}, type);
}

Id Builder::FillUp(Id x, int axis, int64_t unit, Number value) {
  Dims after(rank(x));
  after[axis] = RoundUp(shape(x)[axis], unit) - shape(x)[axis];
  return Pad(x, Dims(rank(x)), after, value);
}

Id Builder::Concat(std::vector<Id> parts, int axis) {
  if (parts.size() == 1) return parts[0];
  ValueType type = nodes_[parts[0]].type;
  for (Id part : parts)
    std::ranges::transform(type.shape, shape(part), type.shape.begin(), Common);
  Dim extent = 0;
  for (Id& part : parts) {
    type.shape[axis] = shape(part)[axis];
    extent += type.shape[axis];
    if (shape(part) != type.shape) part = Broadcast(part, type.shape);
  }
  type.shape[axis] = extent;
  return Add(prim::Concat{axis}, std::move(parts), type);
}

Id Builder::FromFields(Id words, const Fields& fields, DataType type) {
  Dims result = shape(words);
  result[fields.axis] *= fields.count(data_type(words));
  return Add(prim::FromFields{fields}, {words}, {type, result});
}

Id Builder::ToFields(Id x, const Fields& fields, DataType type) {
  const int axis = fields.axis;
  Dims result = shape(x);
  result[axis] = CeilDiv(result[axis], fields.count(type));
  return Add(prim::ToFields{fields}, {FillUp(x, axis, fields.count(type))},
             {type, result});
}

Id Builder::Gather(Id data, Id indices, int axis) {
  return Add(prim::Gather{axis}, {data, indices},
             {data_type(data), shape(indices)});
}

Id Builder::Take(Id data, Id indices, int axis) {
  Dims result = shape(data);
  result[axis] = shape(indices)[0];
  return Gather(data, BroadcastAlong(indices, {axis}, result), axis);
}

Id Builder::Reduce(Opcode combine, Id x, std::vector<int> axes) {
  std::erase_if(axes, [&](int axis) { return shape(x)[axis] == 1; });
  if (axes.empty()) return x;
  std::ranges::sort(axes);
  ValueType type = nodes_[x].type;
  for (int axis : axes) type.shape[axis] = 1;
  return Add(prim::Reduce{combine, std::move(axes)}, {x}, type);
}

Id Builder::MatMul(Id a, Id b) {
  ValueType type = nodes_[a].type;
  type.data_type = SumType(type.data_type);
  type.shape.back() = shape(b).back();
  return Add(prim::MatMul{}, {a, b}, type);
}

Graph Builder::Finish(std::vector<Id> outputs) && {
  return {{std::make_move_iterator(nodes_.begin()),
           std::make_move_iterator(nodes_.end())},
          std::move(outputs)};
}

}  // namespace weldnn::prim
