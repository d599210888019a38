// Integrals of the Gaussian: the error function and GELU.

#include "codegen/math/building_blocks.h"
#include "codegen/math/math.h"

namespace weldnn::codegen {
namespace {

// a² + b, where the two nearly cancel, without rounding the square.
Value SquarePlus(Value a, Value b) {
  if (a.emitter().target().has_fma) return Fma(a, a, b);
  const Value high = math::FromBits(math::Bits(a) & 0xfffff000);
  return (high * high + b) + (a - high) * (a + high);
}

}  // namespace

// tanh has erf's shape already, and takes care of the range and the tails.
Value Erf(Value x) {
  // atanh(erf x) / x - 1 for |x| ≤ 3.93, error 9.5e-8. Further out erf rounds
  // to ±1, and the polynomial only grows.
  const Value excess = math::Polynomial(
      x * x, {0.12837927, 0.10276909, -0.00019190884, -0.00061972125,
              8.761495e-05, -5.665044e-06, 1.416673e-07});
  return Tanh(Fma(x, excess, x));
}

// x·Φ(x) = max(x, 0) - a·Φ(-a) with a = |x|, which never cancels. Φ(-a) is a
// bell curve times a slowly varying ratio. The curve is 2^(-a² / kShortLn4):
// nearly e^(-a² / 2), but its range reduction is exact in one step.
Value Gelu(Value x) {
  // The power of two is 2^23 too large, so that it stays normal until it turns
  // into 0, at a = 14.42, where the result does too. On the other side the
  // subtraction has no effect from 6 on, and would only meet subnormals.
  constexpr int kHeadroom = 23;
  const Value a = Abs(math::Clamp(x, -14.42, 6));
  const math::Whole n = math::RoundProduct(a * a, -1 / math::kShortLn4,
                                           math::kExponentBias + kHeadroom);
  const Value r = SquarePlus(a, n.value * math::kShortLn4);
  // 2^(-r / kShortLn4) for |r| ≤ kShortLn4 / 2, error 9.3e-8.
  const Value bell = math::Polynomial(
      r,
      {1, -0.5000009, 0.124998406, -0.020834632, 0.002618604, -0.00025911676});

  // Φ(-a) over the bell curve on [0, 14.42], error 8.8e-8.
  constexpr double kScale = 1 << kHeadroom;
  const Value numerator = math::Polynomial(
      a, {1, 0.6572605, 0.20403439, 0.026334662, 1.9331737e-06});
  const Value denominator =
      math::Polynomial(a, {2 * kScale, 2.9102838 * kScale, 1.7302053 * kScale,
                           0.50969315 * kScale, 0.06612527 * kScale});
  return Max(x, -0.0) - (a * n.PowerOfTwo()) * (bell * numerator) / denominator;
}

}  // namespace weldnn::codegen
