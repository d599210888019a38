#include "passes/decompose/indexing.h"

#include <algorithm>
#include <cstdint>

#include "passes/decompose/elementwise.h"

namespace weldnn::decompose {
namespace {

// Indices of any type and value, as int32 in [0, extent). They are clamped
// while they still have all their bits.
Term InRange(Term indices, const Dim& extent) {
  const Term near =
      ClampIndex(indices, -extent, extent - 1).Cast(DataType::kInt32);
  if (!IsSigned(indices.data_type())) return near;
  return Select(Less(near, 0), near + near.Size(extent), near);
}

// What the ND operators work on: the axes of `data` that a coordinate addresses
// merged into one, and each coordinate as one index along it.
struct Rows {
  Term data;
  Term indices;  // Of rank 1.
};

Rows AsRows(Term data, Term coordinates) {
  const int last = coordinates.rank() - 1;
  const auto split = data.shape().begin() + coordinates.shape()[last].number();
  const Dims addressed(data.shape().begin(), split);
  const Dim rows = Product(addressed);
  const DataType type =
      UpperBound(rows) > INT32_MAX ? DataType::kInt64 : DataType::kInt32;
  const auto coordinate = [&](int axis) {
    return InRange(coordinates.Slice(last, axis, 1), addressed[axis])
        .Cast(type);
  };
  Term index = coordinate(0);
  for (int axis = 1; axis < std::ssize(addressed); ++axis) {
    index = index * index.Size(addressed[axis]) + coordinate(axis);
  }
  Dims shape(split, data.shape().end());
  shape.insert(shape.begin(), rows);
  return {data.Reshape(shape), index.Flatten()};
}

}  // namespace

Term Gather(const Call& call) {
  const Term data = call.stored(0);
  const Dim& extent = data.shape()[call.axis()];
  if (const auto* known = call.stored(1).node().As<prim::Splat>();
      known != nullptr && Product(call.stored(1).shape()) == 1) {
    // Exporters pick one slice this way. A double holds any index in range.
    const auto index = static_cast<int64_t>(std::clamp<double>(
        known->value.As<double>(), -kMaxDimension, kMaxDimension));
    const Dim start =
        index < 0 ? Max(extent + index, 0) : Min(index, extent - 1);
    return data.Slice(call.axis(), start, 1).Reshape(call.result_shape());
  }
  const Term indices = InRange(call.stored(1), extent);
  return data.Take(indices.Flatten(), call.axis()).Reshape(call.result_shape());
}

Term GatherElements(const Call& call) {
  const Term data =
      call.stored(0).ConformBesides(call.axis(), call.result_shape());
  const Term indices = InRange(call.stored(1).Conform(call.result_shape()),
                               data.shape()[call.axis()]);
  return data.Sibling(
      data.builder().Gather(data.id(), indices.id(), call.axis()));
}

Term GatherND(const Call& call) {
  const Rows rows = AsRows(call.stored(0), call.stored(1));
  return rows.data.Take(rows.indices, 0).Reshape(call.result_shape());
}

Term ScatterElements(const Call& call) {
  const int axis = call.axis();
  const Term data = call.stored(0);
  const Term indices = InRange(
      call.stored(1).ConformBesides(axis, data.shape()), data.shape()[axis]);
  const Term updates = call.stored(2).Conform(indices.shape());
  return data.Then(prim::Scatter{axis}, data.shape(),
                   {indices.id(), updates.id()});
}

Term ScatterND(const Call& call) {
  const Rows rows = AsRows(call.stored(0), call.stored(1));
  Dims updated = rows.data.shape();
  updated[0] = rows.indices.shape()[0];
  const Term indices = rows.indices.BroadcastAlong({0}, updated);
  const Term updates = call.stored(2).Reshape(updated);
  return rows.data
      .Then(prim::Scatter{0}, rows.data.shape(), {indices.id(), updates.id()})
      .Reshape(call.result_shape());
}

}  // namespace weldnn::decompose
