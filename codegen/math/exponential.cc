// The exponential, and the activations that are made from it.

#include <numbers>

#include "codegen/math/building_blocks.h"
#include "codegen/math/math.h"

namespace weldnn::codegen {
namespace {

using std::numbers::ln2;

// Every result has saturated long before this. At minus this, a `Split`'s root
// is exactly 0, so masked logits never make a subnormal, which is slow.
constexpr double kLimit = 176;

// e^x = root²·e^rest, where `root` is a power of two and |rest| ≤ ln 2. One
// power of two could not reach from the subnormals up to overflow, and a square
// takes fewer instructions than two different factors do.
struct Split {
  Value root;
  Value rest;
};

Split SplitExp(Value x, double lowest = -kLimit) {
  x = math::Clamp(x, lowest, kLimit);
  const math::Whole n =
      math::RoundProduct(x, 1 / (2 * ln2), math::kExponentBias);
  const Value rest = Fma(n.value, -math::kShortLn4, x);
  return {n.PowerOfTwo(), Fma(n.value, math::kShortLn4 - 2 * ln2, rest)};
}

// e^x / root.
Value ExpOverRoot(const Split& x) {
  // On [-ln 2, ln 2], error 1.4e-8.
  return x.root *
         math::Polynomial(x.rest, {1, 1, 0.50000036, 0.16666618, 0.041661233,
                                   0.008335937, 0.0014104676, 0.00019629205});
}

// 1 / root, by negating the exponent. It turns 0 into 2^127 and back.
Value InverseRoot(const Split& x) {
  constexpr int kTwiceOne = 2 * math::kExponentBias << math::kFractionBits;
  return math::FromBits(kTwiceOne - math::Bits(x.root));
}

}  // namespace

Value Exp(Value x) {
  const Split split = SplitExp(x);
  return ExpOverRoot(split) * split.root;
}

Value Expm1(Value x) {
  // Below -20 the result is -1, and the root must not become 0.
  const Split split = SplitExp(x, -20);
  const Value r = split.rest;
  // e^r - 1 on [-ln 2, ln 2], error 1.5e-9.
  const Value tail =
      math::Polynomial(r, {0.5, 0.16666672, 0.041666646, 0.008332661,
                           0.001388975, 0.00020091211, 2.4840358e-05});
  const Value small = Fma(r * r, tail, r);
  const Value result =
      split.root * Fma(split.root, small, split.root - InverseRoot(split));
  // Only a zero has lost its sign.
  return math::FlipSign(Abs(result), math::Bits(x));
}

// e^x / (e^x + 1) with both sides divided by the root, so that neither
// overflows and the small tail lasts into the subnormals.
Value Sigmoid(Value x) {
  const Split split = SplitExp(x);
  const Value numerator = ExpOverRoot(split);
  return numerator / (numerator + InverseRoot(split));
}

// max(x, 0) + log(1 + e^-|x|).
Value Softplus(Value x) {
  const Value e = Exp(-Abs(x));
  // log(1 + e) / e on [0, 1], error 5.2e-9.
  const Value ratio = math::Polynomial(
      e, {1, -0.4999993, 0.33330464, -0.2495802, 0.19692121, -0.15344977,
          0.10661371, -0.057460487, 0.02008847, -0.0032910798});
  return Fma(e, ratio, Max(x, 0));
}

// Let |x| = n·ln 2 / 2 + h and c = h / tanh h, which needs only a very short
// polynomial. Then e^2h = (c + h) / (c - h), and with g = (2^n - 1) / 2,
//
//   tanh |x| = (g·(c + h) + h) / (g·(c + h) + c).
//
// Since h < c, no rounding can take that above 1.
Value Tanh(Value x) {
  const Value a = Min(Abs(x), 10);
  const math::Whole n = math::RoundProduct(a, 2 / ln2, math::kExponentBias - 1);
  // One constant is enough: tanh flattens faster than the error in h grows.
  const Value h = Fma(n.value, -ln2 / 2, a);
  // For |h| ≤ ln 2 / 4, error 2.2e-9.
  const Value c = math::Polynomial(h * h, {1, 0.3333325, -0.022133708});
  const Value g = n.PowerOfTwo() - 0.5;
  const Value sum = c + h;
  return math::FlipSign(Fma(g, sum, h) / Fma(g, sum, c), math::Bits(x));
}

}  // namespace weldnn::codegen
