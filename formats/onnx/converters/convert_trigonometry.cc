// The circular, hyperbolic and like functions that WebNN lacks, in forms that
// neither cancel near 0 nor overflow early.

#include <cmath>
#include <numbers>

#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

bool IsFloat64(Emitter& e, Operand x) {
  return e.TypeOf(x).data_type == DataType::kFloat64;
}

// Whether x * x + 1 is x * x.
Operand IsLarge(Emitter& e, Operand x) {
  return e.Less(IsFloat64(e, x) ? 1e17 : 1e4, x);
}

Operand Sqrt(Emitter& e, Operand x) { return e.Apply(Op::kSqrt, {x}); }

// Extends a function of numbers that are not negative.
template <Operand (*function)(Emitter&, Operand)>
Operand Odd(Emitter& e, Operand x) {
  const Operand y = function(e, e.Apply(Op::kAbs, {x}));
  return e.Where(e.Less(x, 0), e.Apply(Op::kNeg, {y}), y);
}

// The guess is within 0.005, and the tangent of its error is as good as that
// error to 4e-8. A second round cubes that.
Operand Atan(Emitter& e, Operand x) {
  const Operand steep = e.Less(1, x);
  const Operand t = e.Where(steep, e.Div(1, x), x);
  Operand y = e.Div(t, e.Add(e.Mul(e.Mul(t, t), 0.28), 1));
  for (int round = IsFloat64(e, x) ? 2 : 1; round > 0; --round) {
    const Operand tan = e.Apply(Op::kTan, {y});
    y = e.Add(y, e.Div(e.Sub(t, tan), e.Add(e.Mul(t, tan), 1)));
  }
  return e.Where(steep, e.Sub(std::numbers::pi / 2, y), y);
}

Operand Asin(Emitter& e, Operand x) {
  return Atan(e, e.Div(x, Sqrt(e, e.Mul(e.Sub(1, x), e.Add(1, x)))));
}

Operand Acos(Emitter& e, Operand x) {
  return e.Mul(Atan(e, Sqrt(e, e.Div(e.Sub(1, x), e.Add(1, x)))), 2);
}

Operand Cosh(Emitter& e, Operand x) {
  const Operand root = e.Apply(Op::kExp, {e.Mul(e.Apply(Op::kAbs, {x}), 0.5)});
  const Operand half = e.Mul(e.Mul(root, 0.5), root);
  return e.Add(half, e.Div(0.25, half));
}

Operand Sinh(Emitter& e, Operand x) {
  return e.Mul(e.Apply(Op::kTanh, {x}), Cosh(e, x));
}

// log(1 + u), which tends to log(2x).
Operand Area(Emitter& e, Operand x, Operand u) {
  return e.Where(IsLarge(e, x),
                 e.Add(e.Apply(Op::kLog, {x}), std::numbers::ln2), Log1p(e, u));
}

Operand Asinh(Emitter& e, Operand x) {
  const Operand square = e.Mul(x, x);
  return Area(e, x,
              e.Add(x, e.Div(square, e.Add(Sqrt(e, e.Add(square, 1)), 1))));
}

Operand Acosh(Emitter& e, Operand x) {
  const Operand t = e.Sub(x, 1);
  return Area(e, x, e.Add(t, e.Mul(Sqrt(e, t), Sqrt(e, e.Add(x, 1)))));
}

Operand Atanh(Emitter& e, Operand x) {
  return e.Mul(Log1p(e, e.Div(e.Add(x, x), e.Sub(1, x))), 0.5);
}

Operand Expm1(Emitter& e, Operand x) {
  return e.Mul(e.Apply(Op::kTanh, {e.Mul(x, 0.5)}),
               e.Add(e.Apply(Op::kExp, {x}), 1));
}

Operand AnyLog1p(Emitter& e, Operand x) {
  return e.Where(e.Equal(x, -1), -INFINITY, Log1p(e, x));
}

template <Operand (*function)(Emitter&, Operand)>
Outputs OfFloats(NodeView& node) {
  const DataType type = node.Type(0).data_type;
  if (!IsFloat(type)) return Unsupported("an input of ", type);
  return Output(node, function(node, node.Input(0)));
}

constexpr Converter kConverters[] = {
    {"Acos", 1, 1, OfFloats<Acos>},      {"Acosh", 1, 1, OfFloats<Acosh>},
    {"Asin", 1, 1, OfFloats<Odd<Asin>>}, {"Asinh", 1, 1, OfFloats<Odd<Asinh>>},
    {"Atan", 1, 1, OfFloats<Odd<Atan>>}, {"Atanh", 1, 1, OfFloats<Odd<Atanh>>},
    {"Cosh", 1, 1, OfFloats<Cosh>},      {"Expm1", 1, 1, OfFloats<Expm1>},
    {"Log1p", 1, 1, OfFloats<AnyLog1p>}, {"Sinh", 1, 1, OfFloats<Sinh>},
};

}  // namespace

// The second term makes up for the rounding of the sum.
Operand Log1p(Emitter& e, Operand u) {
  const Operand sum = e.Add(u, 1);
  const Operand log = e.Apply(Op::kLog, {sum});
  return e.Where(IsLarge(e, u), log,
                 e.Sub(log, e.Div(e.Sub(e.Sub(sum, 1), u), sum)));
}

absl::Span<const Converter> TrigonometryConverters() { return kConverters; }

}  // namespace weldnn::onnx
