// Runs a test's body for many seeds.

#ifndef WELDNN_TESTS_DIFFERENTIAL_SEEDS_H_
#define WELDNN_TESTS_DIFFERENTIAL_SEEDS_H_

#include <cstdlib>

#include "gtest/gtest.h"
#include "tests/differential/network.h"

namespace weldnn::test {

// WELDNN_ROUND=n in the environment moves on to the nth fresh set of seeds.
inline int64_t Round() {
  const char* round = std::getenv("WELDNN_ROUND");
  return round == nullptr ? 0 : std::strtol(round, nullptr, 10);
}

// `body` builds on a Network and returns its outputs.
template <typename Body>
void CheckSeeds(int count, Body body) {
  const int64_t first = Round() * count;
  for (int64_t seed = first;
       seed < first + count && !testing::Test::HasFailure(); ++seed) {
    Network net(seed);
    const std::vector<Operand> outputs = {body(net)};
    net.Check(outputs);
  }
}

inline DataType AnyFloat(Network& net) {
  return net.OneIn(5) ? DataType::kFloat16 : DataType::kFloat32;
}

inline DataType AnyType(Network& net) {
  return net.OneIn(2) ? DataType::kFloat32 : kDataTypes[net.Draw(0, 7)];
}

// Of about `elements`, with extents that leave tails.
inline Shape AnyShape(Network& net, int64_t rank, int64_t elements = 40000) {
  Shape shape(rank, 1);
  for (int64_t turn = 0; turn < 2 * rank; ++turn) {
    int64_t& extent = shape[net.Draw(0, rank - 1)];
    const auto wanted =
        net.Pick<int64_t>({2, 3, 5, 8, 16, 19, 33, 64, 67, 200});
    if (ElementCount(shape) / extent * wanted <= elements)
      extent = std::max(extent, wanted);
  }
  return shape;
}

inline std::vector<int64_t> AnyAxes(Network& net, int64_t rank) {
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (net.OneIn(2)) axes.push_back(axis);
  }
  return axes;
}

inline std::vector<int64_t> AnyPermutation(Network& net, int64_t rank) {
  std::vector<int64_t> order;
  for (int64_t axis = 0; axis < rank; ++axis)
    order.insert(order.begin() + net.Draw(0, axis), axis);
  return order;
}

// A shape that broadcasts to `shape`.
inline Shape AnyBroadcast(Network& net, Shape shape) {
  for (int64_t& extent : shape) extent = net.OneIn(3) ? 1 : extent;
  if (!shape.empty() && net.OneIn(3)) shape.erase(shape.begin());
  return shape;
}

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_DIFFERENTIAL_SEEDS_H_
