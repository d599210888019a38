#include "tests/random/patterns.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "tests/random/operators.h"

namespace weldnn::test {
namespace {

using enum Op;

ValueId Suit(Draft& d, ValueId x, Op op) {
  return Adapt(d, x, InfoOf(op).operands[0]);
}

ValueId Activation(Draft& d, ValueId x) {
  if (d.OneIn(4)) return d.Add(kMul, {x, d.Add(kSigmoid, {x})});
  return ApplyAny(d, d.Pick<Op>({kRelu, kRelu, kClamp, kHardSwish, kPrelu}), x);
}

// A conv or matmul between the scales, offsets and pads that may fold into it.
ValueId Layer(Draft& d, ValueId x) {
  const Op op = d.Pick<Op>({kConv2d, kConv2d, kConv2d, kConvTranspose2d,
                            kMatmul, kGemm, kMaxPool2d, kAveragePool2d});
  x = Suit(d, x, op);
  if (d.OneIn(4)) x = Activation(d, ApplyAny(d, kBatchNormalization, x));
  if (d.rank(x) == 4 && d.OneIn(3)) {
    const auto side = [&, first = d.Draw(1, 2)] {
      Ints padding(4);
      padding[first] = d.Draw(0, 2);
      padding[first + 1] = d.Draw(0, 2);
      return padding;
    };
    x = d.Add(kPad, {x},
              {{"beginningPadding", side()},
               {"endingPadding", side()},
               {"value", Number(d.Pick({0, 0, 0, 1}))}});
  }
  x = ApplyAny(d, op, x);
  for (int64_t more = d.Draw(1, 3); more > 0; --more) {
    x = d.OneIn(3)
            ? Activation(d, x)
            : ApplyAny(d,
                       d.Pick<Op>({kBatchNormalization, kBatchNormalization,
                                   kMul, kAdd, kSub, kDiv, kLinear}),
                       x);
  }
  return x;
}

// A 3×3 conv with enough channels for Winograd's algorithm.
ValueId Residual(Draft& d, ValueId x) {
  x = Suit(d, x, kConv2d);
  const int64_t axis = LikelyChannelAxis(d, x);
  const int64_t channels = d.Now(d.shape(x)[axis]);
  if (channels > 48) return Layer(d, x);
  const double bound = 0.6 / std::sqrt(channels);
  const ValueId filter =
      d.Constant({d.type(x), {channels, channels, 3, 3}}, {-bound, bound});
  const ValueId y =
      d.Add(kConv2d, {x, filter},
            {{"padding", Ints(4, 1)},
             {"inputLayout", std::string(axis == 1 ? "nchw" : "nhwc")}});
  return Activation(d, d.Add(kAdd, {y, x}));
}

ValueId Attention(Draft& d, ValueId x) {
  x = Suit(d, x, kMatmul);
  const DataType type = d.type(x);
  Dims keys = d.shape(x);
  const int64_t rank = std::ssize(keys);
  if (d.OneIn(2)) {
    const Dim queries = std::exchange(keys[rank - 2], 1);
    keys[rank - 2] = d.MaybeOpen(d.Pick({1, 5, 16, 19, 40}), Product(keys));
    // As with a cache.
    if (d.is_open() && d.OneIn(3)) keys[rank - 2] += queries;
  }
  if (d.OneIn(6)) keys[0] = 1;
  Ints swap(rank);
  std::iota(swap.begin(), swap.end(), 0);
  std::swap(swap[rank - 1], swap[rank - 2]);
  const auto variable = [&](const Dims& shape) {
    return d.OneIn(2) ? d.Input({type, shape}) : d.Partner({type, shape});
  };
  ValueId scores = d.Add(kMatmul, {x, d.Transpose(variable(keys), swap)});
  scores = d.Add(kDiv, {scores, d.Scalar(x, std::sqrt(d.Now(keys.back())))});
  if (d.OneIn(2))
    scores = ApplyAny(d, d.Pick<Op>({kAdd, kTanh, kWhere}), scores);
  if (d.OneIn(3)) {
    const ValueId ones = d.Leaf(
        {DataType::kUint8, {d.shape(x)[rank - 2], keys[rank - 2]}}, {1, 1});
    scores = d.Add(kWhere, {d.Add(kTriangular, {ones}, {{"upper", false}}),
                            scores, d.Scalar(x, -INFINITY)});
  }
  ValueId weights =
      d.Add(kSoftmax, {scores}, {{"axis", d.OneIn(8) ? d.Axis(x) : rank - 1}});
  if (d.OneIn(4)) weights = ApplyAny(d, kMul, weights);
  if (d.OneIn(2)) keys.back() = d.Pick({1, 8, 21});
  return d.Add(kMatmul, {weights, variable(keys)});
}

// A layer or RMS norm, spelled out.
ValueId RowNorm(Draft& d, ValueId x) {
  x = Suit(d, x, kSoftmax);
  // Spelled out its squares would overflow float16, and as one operator not.
  if (const auto [low, high] = d.Extremes(x);
      high - low > 100 || std::abs(low) > 100)
    x = d.Add(kTanh, {x});
  const Ints axes = d.Axes(x);
  const auto mean = [&](ValueId of) {
    return d.Add(
        kReduceMean, {of},
        {{"axes", d.OneIn(8) ? d.Axes(x) : axes}, {"keepDimensions", true}});
  };
  if (d.OneIn(2)) x = d.Add(kSub, {x, mean(x)});
  const ValueId square =
      d.OneIn(2) ? d.Add(kMul, {x, x})
                 : d.Add(kPow, {x, d.Scalar(x, d.OneIn(8) ? 4 : 2)});
  const ValueId variance = d.Add(kAdd, {mean(square), d.Scalar(x, 0.01)});
  return d.Add(kDiv, {x, d.Add(kSqrt, {variance})});
}

ValueId Gelu(Draft& d, ValueId x) {
  x = Suit(d, x, kErf);
  const auto near = [&](double value) {
    return d.Scalar(x, d.OneIn(8) ? 1.01 * value : value);
  };
  const ValueId erf =
      d.Add(kErf, {d.Add(kDiv, {x, near(std::numbers::sqrt2)})});
  const std::vector<ValueId> factors = {x, d.Add(kAdd, {erf, near(1)}),
                                        near(0.5)};
  const Ints order = d.Permutation(3);
  return d.Add(kMul, {d.Add(kMul, {factors[order[0]], factors[order[1]]}),
                      factors[order[2]]});
}

// As exporters spell it: an instance norm between reshapes.
ValueId GroupNorm(Draft& d, ValueId x) {
  x = Suit(d, x, kGroupNormalization);
  const Dims shape = d.shape(x);
  const Dim each = Product(Dims(shape.begin() + 1, shape.end()));
  const int64_t groups = d.Divisor(d.OneIn(4) ? each : shape[1]);
  const ValueId grouped =
      d.Reshape(x, {shape[0], groups, FloorDiv(each, groups), 1});
  return d.Reshape(d.Add(kInstanceNormalization, {grouped}), shape);
}

// Concats that share a prefix.
ValueId DenseBlock(Draft& d, ValueId x) {
  std::vector<ValueId> parts = {x = Suit(d, x, kSoftmax)};
  const int64_t axis = d.Axis(x);
  for (int layer = 0; layer < 2; ++layer) {
    parts.push_back(Activation(d, d.OneIn(2) ? x : parts[0]));
    x = d.Add(kConcat, parts, {{"axis", axis}});
  }
  return x;
}

// A reduction that is broadcast back over what it came from.
ValueId Excitation(Draft& d, ValueId x) {
  x = Suit(d, x, kSoftmax);
  const ValueId reduced =
      d.Add(d.Pick<Op>({kReduceMean, kReduceMax, kReduceL2, kReduceLogSumExp}),
            {x}, {{"axes", d.Axes(x)}, {"keepDimensions", true}});
  return d.Add(d.Pick<Op>({kMul, kSub, kMin}), {x, Activation(d, reduced)});
}

// Down and up again, to meet the image that it came from. That demands that
// extents with other formulas be equal.
ValueId Skip(Draft& d, ValueId x) {
  x = Suit(d, x, kConv2d);
  const int64_t axis = LikelyChannelAxis(d, x);
  const ValueId small =
      d.Add(kMaxPool2d, {x},
            {{"windowDimensions", Ints(2, 3)},
             {"padding", Ints(4, 1)},
             {"strides", Ints(2, 2)},
             {"layout", std::string(axis == 1 ? "nchw" : "nhwc")}});
  const ValueId large = d.Add(kResample2d, {small},
                              {{"scales", std::vector<double>{2, 2}},
                               {"axes", axis == 1 ? Ints{2, 3} : Ints{1, 2}}});
  std::vector<ValueId> both = {large, Residual(d, x)};
  if (d.OneIn(2)) std::swap(both[0], both[1]);
  return d.OneIn(2) ? d.Add(kAdd, both)
                    : d.Add(kConcat, both, {{"axis", axis}});
}

// So long a chain of views that their arithmetic outgrows 64 bits.
ValueId Shuffles(Draft& d, ValueId x) {
  for (int64_t turns = d.Draw(3, 20); turns > 0; --turns) {
    x = ApplyAny(d, kReshape, x);
    x = ApplyAny(
        d,
        d.OneIn(8) ? d.Pick<Op>({kReverse, kPad, kSlice, kGather}) : kTranspose,
        x);
  }
  return x;
}

}  // namespace

ValueId AnyPattern(Draft& d, ValueId x) {
  if (d.is_open() && d.OneIn(8)) return Skip(d, x);
  return d.Pick<ValueId (*)(Draft&, ValueId)>(
      {Layer, Layer, Layer, Layer, Residual, Residual, Attention, Attention,
       RowNorm, Gelu, GroupNorm, DenseBlock, Excitation, Shuffles})(d, x);
}

}  // namespace weldnn::test
