// Seeded choices among the operators that move data.

#ifndef WELDNN_TESTS_DIFFERENTIAL_MOVEMENT_H_
#define WELDNN_TESTS_DIFFERENTIAL_MOVEMENT_H_

#include <algorithm>
#include <vector>

#include "tests/differential/seeds.h"

namespace weldnn::test {

inline Operand AnySlice(Network& net, Operand x) {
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

inline Operand AnyPad(Network& net, Operand x) {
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
inline Operand AnyReshape(Network& net, Operand x) {
  Shape shape(net.Draw(1, 4), 1);
  int64_t rest = net.TypeOf(x).element_count();
  for (int64_t factor = 2; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor)
      shape[net.Draw(0, std::ssize(shape) - 1)] *= factor;
  }
  return net.Reshape(x, shape);
}

// Some are negative, and some are out of range.
inline Operand AnyIndices(Network& net, const Shape& shape, int64_t extent) {
  const auto type = net.Pick<DataType>(
      {DataType::kInt32, DataType::kUint32, DataType::kInt64});
  const Range range = {-1.2 * extent - 1, 1.2 * extent + 1};
  return net.OneIn(3) ? net.Weights(shape, type, range)
                      : net.In(shape, type, range);
}

inline Operand AnyMovement(Network& net, Operand x) {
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

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_DIFFERENTIAL_MOVEMENT_H_
