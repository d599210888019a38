// Operators that move data.

#include "tests/differential/movement.h"

#include <utility>

namespace weldnn::test {
namespace {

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

TEST(Differential, TheLaterOfTwoCostlyUpdatesStays) {
  CheckSeeds(3, [](Network& net) {
    const Operand updates = net.Exp(net.Mul(net.In({3, 256}), net.In({3, 1})));
    return net.ScatterElements(net.In({3, 5}),
                               net.In({3, 256}, DataType::kInt32, {0, 4}),
                               updates, {.axis = 1});
  });
}

// Doubling keeps every weight and sum exact, so ties must round alike.
TEST(Differential, Resample2dRoundsIntegersToEven) {
  for (const DataType type : {DataType::kInt8, DataType::kUint8}) {
    Network net;
    net.Check({net.Resample2d(
        net.In({1, 2, 9, 19}, type, {-128, 255}),
        {.mode = InterpolationMode::kLinear, .scales = {2, 2}})});
  }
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

}  // namespace
}  // namespace weldnn::test
