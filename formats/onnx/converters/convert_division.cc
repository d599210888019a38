// Remainders and powers, which ONNX defines for more types than WebNN does.

#include <cmath>
#include <numbers>
#include <vector>

#include "formats/onnx/converters/converters.h"
#include "formats/onnx/fold_sizes.h"

namespace weldnn::onnx {
namespace {

constexpr DataType kInt64 = DataType::kInt64;
constexpr DataType kFloat32 = DataType::kFloat32;

// With the sign of `a`.
Operand IntegerRemainder(Emitter& e, Operand a, Operand b) {
  return e.Sub(a, e.Mul(e.Div(a, b), b));
}

// 2^exponent, for an exponent from `least` to `most`.
template <typename T>
Operand PowerOfTwo(Emitter& e, DataType type, Operand exponent, int least,
                   int most) {
  std::vector<T> powers;
  for (int i = least; i <= most; ++i)
    powers.push_back(static_cast<T>(std::ldexp(1.0, i)));
  return e.Gather(e.builder().Constant({type, {std::ssize(powers)}}, powers),
                  e.Sub(exponent, least), 0);
}

// x · 2^exponent, by two factors, since float32 may hold neither the whole one
// nor its inverse.
Operand Scale(Emitter& e, Operand x, Operand exponent) {
  const Operand half = e.Div(exponent, 2);
  for (const Operand part : {half, e.Sub(exponent, half)})
    x = e.Mul(x, PowerOfTwo<float>(e, kFloat32, part, -90, 90));
  return x;
}

// Of a unit of which `x` is a whole multiple, and less than 2^26 times as much.
// The logarithm may be off by one.
Operand UnitExponent(Emitter& e, Operand x) {
  const Operand log = e.Mul(e.Apply(Op::kLog, {x}), std::numbers::log2e);
  const Operand whole = e.Cast(e.Apply(Op::kFloor, {log}), kInt64);
  return e.Sub(e.builder().Clamp(whole, {-149, 127, e.label()}), 24);
}

// C's fmod. By way of a rounded quotient it could be off by a whole divisor, so
// this is a long division of the significands.
Operand FloatRemainder(Emitter& e, Operand a, Operand b) {
  constexpr int kBitsAtOnce = 36;
  constexpr int kMostBits = 127 + 149;
  const Operand x = e.Apply(Op::kAbs, {a});
  const Operand y = e.Apply(Op::kAbs, {b});
  const Operand unit = UnitExponent(e, y);
  const Operand own_unit = e.Binary(Op::kMax, UnitExponent(e, x), unit);
  const Operand divisor = e.Cast(Scale(e, y, e.Sub(0, unit)), kInt64);
  Operand rest = e.Cast(Scale(e, x, e.Sub(0, own_unit)), kInt64);
  for (int done = 0; done < kMostBits; done += kBitsAtOnce) {
    const Operand bits = e.builder().Clamp(e.Sub(e.Sub(own_unit, unit), done),
                                           {0, kBitsAtOnce, e.label()});
    rest = IntegerRemainder(
        e, e.Mul(rest, PowerOfTwo<int64_t>(e, kInt64, bits, 0, kBitsAtOnce)),
        divisor);
  }
  const Operand size = Scale(e, e.Cast(rest, kFloat32), unit);
  const Operand is_defined =
      e.Binary(Op::kLogicalAnd, e.Less(x, INFINITY), e.Less(0, y));
  return e.Where(
      e.Less(x, y), a,
      e.Where(is_defined, e.Mul(size, e.Apply(Op::kSign, {a})), NAN));
}

Outputs Mod(NodeView& node) {
  const DataType type = node.Type(0).data_type;
  const Operand a = node.Input(0);
  const Operand b = node.Input(1);
  const Operand rest =
      IsFloat(type) ? FloatRemainder(node, a, b) : IntegerRemainder(node, a, b);
  if (node.Flag("fmod") || !IsSigned(type)) return Output(node, rest);
  const Operand wrong_sign =
      node.Where(node.Less(b, 0), node.Less(0, rest), node.Less(rest, 0));
  return Output(node, node.Where(wrong_sign, node.Add(rest, b), rest));
}

// Rounded toward zero. A whole exponent gives the exact power, and so does one
// that leads to within pow's error of a whole number, as a square's root.
Operand IntegerToFloat(Emitter& e, Operand base, Operand exponent) {
  const DataType type = e.TypeOf(exponent).data_type;
  const double error =
      type == DataType::kFloat64 ? 0x1p-47 : 0x1p-22;  // Of pow, at most.
  const Operand near = e.Binary(Op::kPow, e.Cast(base, type), exponent);
  const Operand whole = e.Apply(Op::kRoundEven, {near});
  const Operand is_whole =
      e.Less(e.Apply(Op::kAbs, {e.Sub(near, whole)}), e.Mul(whole, error));
  return e.Where(e.Equal(e.Apply(Op::kFloor, {exponent}), exponent),
                 e.Binary(Op::kPow, base, e.Cast(exponent, kInt64)),
                 e.Cast(e.Where(is_whole, whole, near), kInt64));
}

// As a float, a large odd exponent is even, and loses the base's sign.
Operand FloatToInteger(NodeView& node, Operand base, Operand exponent) {
  const Operand power =
      node.Binary(Op::kPow, base, node.Cast(exponent, node.Type(0).data_type));
  const std::optional<Dim> known = WholeNumber(node.Bound(1), node.sizes());
  if (known && known->is_number() && std::abs(known->number()) < 256)
    return power;
  const Operand whole = node.Cast(exponent, kInt64);
  const Operand is_even = node.Equal(node.Mul(node.Div(whole, 2), 2), whole);
  const Operand negative =
      node.Apply(Op::kNeg, {node.Apply(Op::kAbs, {power})});
  return node.Where(is_even, power,
                    node.Where(node.Less(base, 0), negative, power));
}

Outputs Pow(NodeView& node) {
  const DataType type = node.Type(0).data_type;
  const DataType exponent_type = node.Type(1).data_type;
  const Operand x = node.Input(0);
  WELDNN_ASSIGN_OR_RETURN(const Operand exponent, SecondOperand(node));
  if (IsFloat(type) && !IsFloat(exponent_type))
    return Output(node, FloatToInteger(node, x, exponent));
  if (type == exponent_type || IsFloat(type))
    return Output(node, node.Binary(Op::kPow, x, node.Cast(exponent, type)));
  const Operand base = node.Cast(x, kInt64);
  const Operand power =
      IsFloat(exponent_type)
          ? IntegerToFloat(node, base, exponent)
          : node.Binary(Op::kPow, base, node.Cast(exponent, kInt64));
  return Output(node, node.Cast(power, type));
}

constexpr Converter kConverters[] = {
    {"Mod", 2, 2, Mod},
    {"Pow", 2, 2, Pow},
};

}  // namespace

absl::Span<const Converter> DivisionConverters() { return kConverters; }

}  // namespace weldnn::onnx
