// Operators that move data, alone and in the random graphs where fusion meets
// them.

#include <algorithm>
#include <cmath>
#include <utility>

#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

Operand AnySlice(Network& net, Operand x) {
  std::vector<int64_t> starts;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  for (int64_t extent : net.ShapeOf(x)) {
    const bool whole = net.OneIn(2);
    starts.push_back(whole ? 0 : net.Draw(0, extent / 3));
    sizes.push_back(extent - starts.back() -
                    (whole ? 0 : net.Draw(0, extent / 3)));
    strides.push_back(whole ? 1 : net.Pick<int64_t>({1, 1, 2, 3, 5}));
  }
  return net.Slice(x, starts, sizes, {.strides = strides});
}

Operand AnyPad(Network& net, Operand x) {
  std::vector<int64_t> before;
  std::vector<int64_t> after;
  for (int64_t extent : net.ShapeOf(x)) {
    const int64_t most = net.OneIn(2) ? 0 : std::min<int64_t>(extent - 1, 9);
    before.push_back(net.Draw(0, most));
    after.push_back(net.Draw(0, most));
  }
  return net.Pad(x, before, after,
                 {.mode = static_cast<PaddingMode>(net.Draw(0, 2)),
                  .value = net.Draw(0, 1)});
}

// The same prime factors, dealt out anew.
Operand AnyReshape(Network& net, Operand x) {
  Shape shape(net.Draw(1, 4), 1);
  int64_t rest = net.TypeOf(x).element_count();
  for (int64_t factor = 2; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor)
      shape[net.Draw(0, std::ssize(shape) - 1)] *= factor;
  }
  return net.Reshape(x, shape);
}

// Some are negative, and some are out of range.
Operand AnyIndices(Network& net, const Shape& shape, int64_t extent) {
  const auto type = net.Pick<DataType>(
      {DataType::kInt32, DataType::kUint32, DataType::kInt64});
  const Range range = {-1.2 * extent - 1, 1.2 * extent + 1};
  return net.OneIn(3) ? net.Weights(shape, type, range)
                      : net.In(shape, type, range);
}

Operand AnyMovement(Network& net, Operand x) {
  const Shape shape = net.ShapeOf(x);
  const auto rank = std::ssize(shape);
  const int64_t axis = net.Draw(0, rank - 1);
  switch (net.Draw(0, ElementCount(shape) > 60000 ? 4 : 9)) {
    case 0:
      return AnySlice(net, x);
    case 1:
      return AnyReshape(net, x);
    case 2:
      return net.Reverse(x, {.axes = AnyAxes(net, rank)});
    case 3:
    case 4:
      return net.Transpose(x, {.permutation = AnyPermutation(net, rank)});
    case 5:
      return AnyPad(net, x);
    case 6:
      return net.Concat(
          {x, net.OneIn(2) ? x : net.In(shape, net.TypeOf(x).data_type)}, axis);
    case 7:
      return net.Gather(
          x, AnyIndices(net, {net.Draw(1, shape[axis] + 2)}, shape[axis]),
          {.axis = axis});
    case 8:
      return rank < 2 ? x
                      : net.Triangular(x, {.upper = net.OneIn(2),
                                           .diagonal = net.Draw(-3, 3)});
    default:
      std::vector<int64_t> repetitions(rank, 1);
      repetitions[axis] = 3;
      return net.Tile(x, repetitions);
  }
}

Operand AnyInput(Network& net, int64_t rank, int64_t elements = 40000) {
  const Shape shape = AnyShape(net, rank, elements);
  return net.In(shape, AnyType(net), {-100, 100});
}

TEST(Differential, Transpose) {
  CheckSeeds(18, [](Network& net) {
    const Operand x = AnyInput(net, net.Draw(2, 8));
    return net.Transpose(
        x, {.permutation = AnyPermutation(net, net.TypeOf(x).rank())});
  });
}

TEST(Differential, ChainsOfMovement) {
  CheckSeeds(60, [](Network& net) {
    Operand x = AnyInput(net, net.Draw(1, 4), 20000);
    for (int64_t length = net.Draw(1, 4); length > 0; --length)
      x = AnyMovement(net, x);
    return x;
  });
}

TEST(Differential, SplitAndExpand) {
  CheckSeeds(6, [](Network& net) {
    const Shape shape = {net.Draw(1, 9), 60, net.Draw(1, 40)};
    const Operand x = net.Expand(
        net.In(AnyBroadcast(net, shape), AnyType(net), {-9, 9}), shape);
    return net.Split(x, {7, 32, 21}, {.axis = 1});
  });
}

TEST(Differential, GatherAndScatter) {
  CheckSeeds(18, [](Network& net) {
    const int64_t rank = net.Draw(1, 4);
    const Operand x = AnyInput(net, rank, 9000);
    const DataType type = net.TypeOf(x).data_type;
    Shape shape = net.ShapeOf(x);
    if (net.OneIn(2)) {
      const int64_t axis = net.Draw(0, rank - 1);
      const int64_t extent = std::exchange(shape[axis], net.Draw(1, 20));
      const Operand indices = AnyIndices(net, shape, extent);
      return std::vector{
          net.GatherElements(x, indices, {.axis = axis}),
          net.ScatterElements(x, indices, net.In(shape, type), {.axis = axis})};
    }
    const int64_t indexed = net.Draw(1, rank);
    const Operand indices = AnyIndices(net, {3, 11, indexed}, shape[0]);
    const Operand gathered = net.GatherND(x, indices);
    return std::vector{
        gathered,
        net.ScatterND(x, indices, net.In(net.ShapeOf(gathered), type))};
  });
}

TEST(Differential, Resample2d) {
  CheckSeeds(12, [](Network& net) {
    const Shape shape = AnyShape(net, 4, 6000);
    const Operand x = net.In(shape, AnyFloat(net));
    const int64_t axis = net.Draw(0, 2);
    const auto size = [&](int64_t extent) {
      return net.OneIn(2) ? 2 * extent : net.Draw(1, 3 * extent);
    };
    return net.Resample2d(
        x, {.mode = net.OneIn(2) ? InterpolationMode::kLinear
                                 : InterpolationMode::kNearestNeighbor,
            .sizes = {size(shape[axis]), size(shape[axis + 1])},
            .axes = {axis, axis + 1}});
  });
}

// Keeps values near 1, so that one tolerance fits every output.
Operand AnyWork(Network& net, Operand x, const std::vector<Operand>& earlier) {
  const Shape shape = net.ShapeOf(x);
  const auto rank = std::ssize(shape);
  const int64_t axis = net.Draw(0, rank - 1);
  const auto weights = [&](const Shape& of, double depth) {
    return net.Weights(of, DataType::kFloat32,
                       {-1 / std::sqrt(depth), 1 / std::sqrt(depth)});
  };
  switch (net.Draw(0, 9)) {
    case 0:
      return net.Sigmoid(x);
    case 1:
      return net.Relu(net.Norm(x, axis));
    case 2:
      return net.Mul(x, net.Tanh(net.In(AnyBroadcast(net, shape))));
    case 3:
      return net.Add(net.Softmax(x, axis), x);
    case 4:
      return net.ReduceMax(x, {.axes = {axis}, .keep_dimensions = true});
    case 5:
      return net.Sub(x, net.ReduceMean(net.Abs(x), {.axes = AnyAxes(net, rank),
                                                    .keep_dimensions = true}));
    case 6:
      if (rank < 2 || shape.back() > 300) return x;
      return net.Matmul(
          x,
          weights({shape.back(),
                   net.OneIn(2) ? shape.back() : net.Draw(1, shape.back() + 3)},
                  shape.back()));
    case 7:
      if (rank != 4 || shape[1] > 70) return x;
      if (net.OneIn(3))
        return net.MaxPool2d(
            x, {.window_dimensions = {3, 3}, .padding = {1, 1, 1, 1}});
      return net.Conv2d(x, weights({shape[1], shape[1], 3, 3}, 9.0 * shape[1]),
                        {.padding = {1, 1, 1, 1}});
    default:
      const auto other = std::ranges::find_if(
          earlier, [&](Operand y) { return net.ShapeOf(y) == shape; });
      return net.OneIn(2) ? net.Add(*other, x)
                          : net.Mul(x, net.Sigmoid(*other));
  }
}

// Rich in what breaks fusion: shared values, and intermediates that are
// outputs.
TEST(Differential, RandomGraphs) {
  CheckSeeds(60, [](Network& net) {
    const int64_t rank = net.OneIn(2) ? 4 : net.Draw(1, 3);
    std::vector<Operand> values = {net.In(AnyShape(net, rank, 15000))};
    for (int64_t nodes = net.Draw(3, 12); nodes > 0; --nodes) {
      const Operand x = net.OneIn(4) ? net.Pick(values) : values.back();
      values.push_back(net.OneIn(3) ? AnyMovement(net, x)
                                    : AnyWork(net, x, values));
    }
    return std::vector{values.back(), net.Pick(values), net.Pick(values)};
  });
}

}  // namespace
}  // namespace weldnn::test
