#include "codegen/evaluation/elementwise.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/element.h"
#include "codegen/math/float64.h"
#include "codegen/math/math.h"

namespace weldnn::codegen {
namespace {

using prim::Opcode;

// Max and Min keep a NaN in their first operand only. All ones are a NaN too.
Value KeepNan(Value result, Value second) {
  if (!IsFloat(result.scalar())) return result;
  const Scalar bits =
      result.scalar() == Scalar::kF64 ? Scalar::kI64 : Scalar::kI32;
  const Value ones =
      Select(NotEqual(second, second), result.emitter().Constant(bits, -1), 0);
  return BitCast(BitCast(result, bits) | ones, result.scalar());
}

Value DivideIntegers(Value a, Value b) {
  const Scalar scalar = a.scalar();
  // The lowest value over -1 overflows, so -1 is kept from the division too.
  Value special = Equal(b, 0);
  if (IsSigned(scalar)) special = special | Equal(b, -1);
  const Value divisor = Select(special, 1, b);
  // Doubles divide narrower integers exactly, and do so a vector at a time.
  const Value quotient =
      ByteSize(scalar) == 8
          ? a / divisor
          : Convert(Convert(a, Scalar::kF64) / Convert(divisor, Scalar::kF64),
                    scalar);
  return Select(special, a * b, quotient);
}

Value RaiseInteger(Value base, Value exponent) {
  Emitter& emitter = base.emitter();
  const int lanes = std::max(base.lanes(), exponent.lanes());
  const Values state = emitter.For(
      emitter.Int(0), emitter.Int(int64_t{8} * ByteSize(base.scalar())),
      {emitter.Constant(base.scalar(), 1, lanes), base, exponent},
      [](Value /*bit*/, const Values& v) {
        return Values{Select(Equal(v[2] & 1, 0), v[0], v[0] * v[1]),
                      v[1] * v[1], v[2] >> 1};
      });
  if (!IsSigned(base.scalar())) return state[0];
  // Only 1 and -1 have whole reciprocals, and for them the sign does not
  // matter.
  return Select((exponent < 0) & NotEqual(base, 1) & NotEqual(base, -1), 0,
                state[0]);
}

Value Truncate(Value x, DataType to) {
  // Both make 0 of NaN.
  const Value inside =
      IsSigned(to) ? Max(Select(NotEqual(x, x), 0, x), Lowest(to)) : Max(0, x);
  // The highest value of a wide type is no float, but the one after it is.
  const double limit = std::ldexp(1.0, BitWidth(to) - (IsSigned(to) ? 1 : 0));
  if (BitWidth(to) <= 16)
    return Convert(Convert(Min(inside, limit - 1), Scalar::kI32), ScalarOf(to));
  return Select(inside >= limit, Highest(to), Convert(inside, ScalarOf(to)));
}

}  // namespace

Value EmitElementwise(Opcode opcode, const Values& operands) {
  const Value a = operands.front();
  const Value b = operands[std::min<size_t>(1, operands.size() - 1)];
  const Value c = operands.back();
  const bool is_float = IsFloat(a.scalar());
  const bool wide = a.scalar() == Scalar::kF64;
  switch (opcode) {
    case Opcode::kCopy:
    case Opcode::kCast:
      return a;
    case Opcode::kAdd:
      return a + b;
    case Opcode::kSub:
      return a - b;
    case Opcode::kMul:
      return a * b;
    case Opcode::kDiv:
      return is_float ? a / b : DivideIntegers(a, b);
    case Opcode::kMax:
      return KeepNan(Max(a, b), b);
    case Opcode::kMin:
      return KeepNan(Min(a, b), b);
    case Opcode::kPow:
      if (!is_float) return RaiseInteger(a, b);
      return wide ? float64::Pow(a, b) : Pow(a, b);
    case Opcode::kNeg:
      return -a;
    case Opcode::kAbs:
      return is_float ? Abs(a) : Select(a < 0, -a, a);
    case Opcode::kEqual:
      return Equal(a, b);
    case Opcode::kNotEqual:
      return NotEqual(a, b);
    case Opcode::kLess:
      return a < b;
    case Opcode::kLessEqual:
      return a <= b;
    case Opcode::kSelect:
      return Select(a, b, c);
    case Opcode::kAnd:
      return a & b;
    case Opcode::kOr:
      return a | b;
    case Opcode::kSqrt:
      return Sqrt(a);
    case Opcode::kFloor:
      return Floor(a);
    case Opcode::kCeil:
      return Ceil(a);
    case Opcode::kRoundEven:
      return RoundEven(a);
    case Opcode::kExp:
      return wide ? float64::Exp(a) : Exp(a);
    case Opcode::kExpm1:
      return wide ? float64::Expm1(a) : Expm1(a);
    case Opcode::kLog:
      return wide ? float64::Log(a) : Log(a);
    case Opcode::kTanh:
      return wide ? float64::Tanh(a) : Tanh(a);
    case Opcode::kSigmoid:
      return wide ? float64::Sigmoid(a) : Sigmoid(a);
    case Opcode::kErf:
      return wide ? float64::Erf(a) : Erf(a);
    case Opcode::kGelu:
      return wide ? float64::Gelu(a) : Gelu(a);
    case Opcode::kSoftplus:
      return wide ? float64::Softplus(a) : Softplus(a);
    case Opcode::kSin:
      return wide ? float64::Sin(a) : Sin(a);
    case Opcode::kCos:
      return wide ? float64::Cos(a) : Cos(a);
    case Opcode::kTan:
      return wide ? float64::Tan(a) : Tan(a);
  }
  return a;
}

Value EmitCast(Value x, DataType from, DataType to) {
  if (from == DataType::kFloat16) return FromFloat16(x);
  if (from == DataType::kBFloat16) return FromBFloat16(x);
  if (IsHalf(to) && from == DataType::kFloat64) x = RoundToOdd(x);
  if (to == DataType::kFloat16) return ToFloat16(x);
  if (to == DataType::kBFloat16) return ToBFloat16(x);
  return IsFloat(from) && !IsFloat(to) ? Truncate(x, to)
                                       : Convert(x, ScalarOf(to));
}

Value EmitQuantization(Value x, int zero, DataType bytes, DataType result) {
  // Added to a small number, it leaves the nearest integer in the lowest bits.
  constexpr double kShifter = 0x1.8p23;
  if (IsSigned(bytes)) x = Select(NotEqual(x, x), -zero, x);
  x = Min(Max(Lowest(bytes).As<int>() - zero, x),
          Highest(bytes).As<int>() - zero);
  if (IsFloat(result)) return (x + kShifter) - (kShifter - zero);
  // An odd zero point would send halves the other way.
  const Value even = BitCast(x + (kShifter + (zero & ~1)), Scalar::kI32);
  return Convert(zero % 2 == 0 ? even : even + 1, ScalarOf(bytes));
}

Value EmitConstant(Emitter& emitter, DataType type, Number value, int lanes) {
  if (type == DataType::kFloat16) value = weldnn::ToFloat16(value.As<double>());
  if (type == DataType::kBFloat16)
    value = weldnn::ToBFloat16(value.As<double>());
  return emitter.Constant(ScalarOf(type), value, lanes);
}

Value CombineLanes(Opcode combine, Value x) {
  while (x.lanes() > 1) {
    std::vector<int64_t> low(x.lanes() / 2);
    std::vector<int64_t> high(low.size());
    std::iota(low.begin(), low.end(), 0);
    std::iota(high.begin(), high.end(), low.size());
    x = EmitElementwise(combine, {Shuffle(x, x, low), Shuffle(x, x, high)});
  }
  return x;
}

Value SumEach(Values vectors) {
  const int lanes = vectors[0].lanes();
  // Each round halves the vectors, and interleaves the partial sums of two.
  for (int run = 1; run < lanes; run *= 2) {
    std::vector<int64_t> own(lanes);
    std::vector<int64_t> crossed(lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      const int side = (lane & run) == 0 ? 0 : lanes;
      own[lane] = side + lane;
      crossed[lane] = side + (lane ^ run);
    }
    for (size_t i = 0; i < vectors.size() / 2; ++i)
      vectors[i] = Shuffle(vectors[2 * i], vectors[2 * i + 1], own) +
                   Shuffle(vectors[2 * i], vectors[2 * i + 1], crossed);
    vectors.resize(vectors.size() / 2);
  }
  return vectors[0];
}

Value EmitIdentity(Emitter& emitter, Opcode combine, DataType type, int lanes) {
  return EmitConstant(emitter, type, IdentityOf(combine, type), lanes);
}

}  // namespace weldnn::codegen
