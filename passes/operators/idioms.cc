#include "passes/operators/idioms.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "passes/operators/replacement.h"

namespace weldnn::passes {
namespace {

using enum Op;
using Ints = std::vector<int64_t>;

// x, of 1 + erf(x / √2).
Match GateInput(Match gate) {
  const Match scaled = gate.With(kAdd, 1).Of(kErf)[0];
  const Match x = scaled.With(kDiv, std::numbers::sqrt2);
  return x ? x : scaled.With(kMul, 1 / std::numbers::sqrt2);
}

// The product of x, its gate and one half, in any order.
ValueId Gelu(Match y, Replacement& replacement) {
  const Match doubled = y.With(kMul, 0.5);
  for (const auto& [x, gate] : doubled.Pairs(kMul)) {
    if (GateInput(gate).Is(x)) return replacement.Add(kGelu, {x.id()});
  }
  for (const auto& [a, b] : y.Pairs(kMul)) {
    const Match half = a.With(kMul, 0.5);
    if (GateInput(b).Is(half)) return replacement.Add(kGelu, {half.id()});
    if (GateInput(half).Is(b)) return replacement.Add(kGelu, {b.id()});
  }
  return kNoValue;
}

// x, of x².
Match Squared(Match square) {
  const Match product = square.Of(kMul);
  return product[0].Is(product[1]) ? product[0] : square.With(kPow, 2);
}

Match MeanOfRows(Match mean) {
  return mean.Of(kReduceMean) && mean.options().Bool("keepDimensions")
             ? mean
             : Match();
}

// x, of x less its mean over `axes`.
Match Centred(Match difference, const Ints& axes) {
  const Match mean = MeanOfRows(difference.Of(kSub)[1]);
  return mean[0].Is(difference[0]) && mean.options().Ints("axes") == axes
             ? mean[0]
             : Match();
}

// x / √(mean(x²) + ε), where x is centred for a layer norm.
ValueId RowNorm(Match y, Replacement& replacement) {
  const Match x = y.Of(kDiv)[0];
  const auto [variance, epsilon] = y[1].Of(kSqrt)[0].WithScalar(kAdd);
  const Match base = Squared(MeanOfRows(variance)[0]);
  if (!x || !base) return kNoValue;
  const Ints& axes = variance.options().Ints("axes");
  if (const Match input = Centred(x, axes); input.Is(Centred(base, axes))) {
    return replacement.Add(kLayerNormalization, {input.id()},
                           {{"axes", axes}, {"epsilon", Number(epsilon)}});
  }
  if (!x.Is(base)) return kNoValue;
  const DataType type = x.type().data_type;
  const ValueId wide = replacement.Cast(x.id(), DataType::kFloat32);
  ValueId factor = replacement.Add(
      kReduceMean, {replacement.Add(kMul, {wide, wide})}, variance.options());
  factor = replacement.Add(kLinear, {factor}, {{"beta", Number(epsilon)}});
  factor = replacement.Add(kReciprocal, {replacement.Add(kSqrt, {factor})});
  return replacement.Cast(replacement.Add(kMul, {wide, factor}), type);
}

// x, of one or more reshapes of it.
Match Reshaped(Match y) {
  Match x = y.Of(kReshape)[0];
  while (x.Of(kReshape)) x = x[0];
  return x;
}

// An instance norm whose channels are groups of its input's channels.
ValueId GroupNorm(Match y, Replacement& replacement) {
  const Match norm = Reshaped(y).Of(kInstanceNormalization);
  const Match x = Reshaped(norm[0]);
  if (!x || norm.options().String("layout") != "nchw" || x.type().rank() < 2 ||
      x.shape()[0] != norm.shape()[0] || !x.shape()[1].is_number() ||
      !norm.shape()[1].is_number() || (norm[1] && !norm[1].Holds(1)) ||
      (norm[2] && !norm[2].Holds(0)))
    return kNoValue;
  return replacement.Add(kGroupNormalization, {x.id()},
                         {{"groups", norm.shape()[1].number()},
                          {"epsilon", norm.options().Scalar("epsilon")}});
}

Match Transposed(Match y, const Ints& permutation) {
  return y.Of(kTranspose) && y.options().Ints("permutation") == permutation
             ? y[0]
             : Match();
}

// x / (k + α·mean x²)^β, where a pool along the padded channels takes the mean.
ValueId LocalResponseNorm(Match y, Replacement& replacement) {
  const auto [base, beta] = y.Of(kDiv)[1].WithScalar(kPow);
  const auto [scaled, k] = base.WithScalar(kAdd);
  const auto [mean, alpha] = scaled.WithScalar(kMul);
  const Match pool = Transposed(mean, {0, 3, 1, 2}).Of(kAveragePool2d);
  const Match pad = pool[0].Of(kPad);
  const Match x = Squared(Transposed(pad[0], {0, 2, 3, 1}));
  if (!x.Is(y[0])) return kNoValue;
  const Attributes& window = pool.options();
  const Attributes& padding = pad.options();
  if (!window.open_entries().empty() || !padding.open_entries().empty())
    return kNoValue;
  const int64_t size = window.Ints("windowDimensions")[1];
  if (window.String("layout") != "nchw" ||
      window.Ints("windowDimensions")[0] != 1 ||
      window.Ints("strides") != Ints{1, 1} ||
      window.Ints("dilations") != Ints{1, 1} ||
      window.Ints("padding") != Ints(4) ||
      padding.String("mode") != "constant" || padding.Float("value") != 0 ||
      padding.Ints("beginningPadding") != Ints{0, 0, 0, (size - 1) / 2} ||
      padding.Ints("endingPadding") != Ints{0, 0, 0, size / 2})
    return kNoValue;
  return replacement.Add(kLocalResponseNormalization, {x.id()},
                         {{"size", size},
                          {"alpha", Number(alpha)},
                          {"beta", Number(beta)},
                          {"k", Number(k)}});
}

}  // namespace

Graph ReplaceIdioms(Graph graph) {
  return ReplacePatterns(std::move(graph),
                         {Gelu, RowNorm, GroupNorm, LocalResponseNorm});
}

}  // namespace weldnn::passes
