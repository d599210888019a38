#include "tests/random/generate.h"

#include <algorithm>
#include <cmath>

#include "tests/random/operators.h"
#include "tests/random/patterns.h"

namespace weldnn::test {
namespace {

using enum Op;

constexpr int kAttempts = 12;

// In an open graph, up to three of its extents are open. It is to be multiplied
// by `rest`.
Dims Opened(Draft& d, const Shape& shape, int64_t rest) {
  Dims opened = shape;
  if (!d.is_open()) return opened;
  Ints axes = d.Permutation(std::ssize(shape));
  axes.resize(std::min<size_t>(axes.size(), d.Draw(1, 3)));
  for (const int64_t axis : axes) opened[axis] = 1;
  for (const int64_t axis : axes)
    opened[axis] = d.MaybeOpen(shape[axis], Product(opened) * rest);
  return opened;
}

// With extents that leave tails. Half are images.
Dims FirstShape(Draft& d) {
  if (d.OneIn(2)) {
    const int64_t batch = d.Pick({1, 1, 2, 3});
    const int64_t channels = std::min(
        d.budget() / 4, d.Pick({1, 3, 8, 16, 19, 24, 32, 40, 48, 130}));
    const int64_t pixels = std::max<int64_t>(1, d.budget() / batch / channels);
    const int64_t height = d.Draw(1, std::lround(1.5 * std::sqrt(pixels)));
    const int64_t width = d.Draw(1 + pixels / height / 2, 1 + pixels / height);
    const bool planar = d.OneIn(2);
    const Dims shape = Opened(d, {batch, height, width}, channels);
    return planar ? Dims{shape[0], channels, shape[1], shape[2]}
                  : Dims{shape[0], shape[1], shape[2], channels};
  }
  Shape shape(d.Pick({0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 6, 8}), 1);
  for (size_t turn = 0; turn < 2 * shape.size(); ++turn) {
    int64_t& extent = shape[d.Draw(0, std::ssize(shape) - 1)];
    const int64_t wanted = d.Pick(
        {2, 3, 4, 5, 7, 8, 9, 16, 19, 33, 64, 67, 200, d.Draw(1, d.budget())});
    if (ElementCount(shape) / extent * wanted <= d.budget())
      extent = std::max(extent, wanted);
  }
  return Opened(d, shape, 1);
}

// Views and anchors are where fusion has most to decide.
ValueId AnyStep(Draft& d, ValueId x) {
  const int64_t kind = d.Draw(0, 9);
  if (kind < 1) return AnyPattern(d, x);
  if (kind < 3)
    return ApplyAny(
        d, d.Pick<Op>({kAdd, kMul, kSub, kMax, kConv2d, kMatmul, kCast}), x);
  if (kind < 6) {
    return ApplyAny(
        d,
        d.Pick<Op>({kTranspose, kTranspose, kReshape, kReshape, kSlice, kConcat,
                    kPad, kExpand, kReverse, kSplit, kGather}),
        x);
  }
  return ApplyAny(d, OpTable()[d.Draw(0, std::ssize(OpTable()) - 1)].op, x);
}

std::vector<Sample> Grow(uint32_t seed, bool is_open) {
  Draft d(seed, is_open);
  const auto first_input = [&] {
    const DataType type = d.OneIn(3)
                              ? kDataTypes[d.Draw(0, kDataTypes.size() - 1)]
                          : d.OneIn(8) ? DataType::kFloat16
                                       : DataType::kFloat32;
    return d.Input({type, FirstShape(d)});
  };
  while (!d.Attempt(first_input) ||
         (is_open && d.shape(d.pool().back()).is_fixed())) {
  }

  const ValueId first = d.pool().back();

  // Consecutive seeds go through all operators.
  const Op wanted = OpTable()[seed % OpTable().size()].op;
  const int64_t steps = d.Draw(2, 9);
  const int64_t wanted_step = d.Draw(0, steps - 1);
  const int64_t pattern_step = d.Draw(0, 2 * steps);
  std::vector<ValueId> outputs;
  for (int64_t step = 0; step < steps; ++step) {
    const ValueId latest = d.pool().back();
    ValueId x = latest;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      x = d.OneIn(4) ? d.Pick(d.pool()) : latest;
      if (is_open && step == wanted_step && d.shape(x).is_fixed()) x = first;
      if (d.Attempt([&] {
            return step == wanted_step    ? ApplyAny(d, wanted, x)
                   : step == pattern_step ? AnyPattern(d, x)
                                          : AnyStep(d, x);
          }))
        break;
    }
    if (x != latest && step > 0) outputs.push_back(latest);  // A branch ends.
  }
  outputs.push_back(d.pool().back());
  for (const ValueId value : d.pool()) {
    if (d.OneIn(8)) outputs.push_back(value);
  }
  return d.Finish(outputs);
}

}  // namespace

Sample Generate(uint32_t seed) { return Grow(seed, /*is_open=*/false)[0]; }

std::vector<Sample> GenerateOpen(uint32_t seed) {
  return Grow(seed, /*is_open=*/true);
}

}  // namespace weldnn::test
