#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "ops/reference/arithmetic.h"
#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {

double RealResult(Op op, double x, double alpha, double beta) {
  switch (op) {
    case Op::kCeil:
      return std::ceil(x);
    case Op::kCos:
      return std::cos(x);
    case Op::kElu:
      return x < 0 ? alpha * std::expm1(x) : x;
    case Op::kErf:
      return std::erf(x);
    case Op::kExp:
      return std::exp(x);
    case Op::kFloor:
      return std::floor(x);
    case Op::kGelu:  // erfc keeps the tail that 1 + erf cancels.
      return x == -INFINITY ? -0.0
                            : 0.5 * x * std::erfc(-x / std::numbers::sqrt2);
    case Op::kHardSigmoid:
      return std::clamp(alpha * x + beta, 0.0, 1.0);
    case Op::kHardSwish:
      return x * std::clamp(x + 3, 0.0, 6.0) / 6;
    case Op::kLeakyRelu:
      return x < 0 ? alpha * x : x;
    case Op::kLinear:
      return alpha * x + beta;
    case Op::kLog:
      return std::log(x);
    case Op::kReciprocal:
      return 1 / x;
    case Op::kRoundEven:
      return std::nearbyint(x);
    case Op::kSigmoid:
      return 1 / (1 + std::exp(-x));
    case Op::kSin:
      return std::sin(x);
    case Op::kSoftplus:
      return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
    case Op::kSoftsign:
      return x / (1 + std::abs(x));
    case Op::kSqrt:
      return std::sqrt(x);
    case Op::kTan:
      return std::tan(x);
    default:
      return std::tanh(x);
  }
}

namespace {

Number UnaryResult(const Call& call, const Arithmetic& math, Number x) {
  switch (call.op) {
    case Op::kAbs:
      return math.Abs(x);
    case Op::kCast:
      return Arithmetic(call.result().type.data_type).Cast(x);
    case Op::kClamp:
      return math.Min(math.Max(x, call.attributes.Scalar("minValue")),
                      call.attributes.Scalar("maxValue"));
    case Op::kIsInfinite:
      return std::isinf(x.As<double>());
    case Op::kIsNaN:
      return math.IsNaN(x);
    case Op::kLogicalNot:
      return math.Equal(x, 0);
    case Op::kNeg:
      return math.Neg(x);
    case Op::kRelu:
      return math.Max(x, 0);
    default:
      return math.Less(x, 0) ? -1 : static_cast<int>(math.Less(0, x));  // sign
  }
}

Number BinaryResult(Op op, const Arithmetic& math, Number a, Number b) {
  switch (op) {
    case Op::kAdd:
      return math.Add(a, b);
    case Op::kSub:
      return math.Sub(a, b);
    case Op::kMul:
      return math.Mul(a, b);
    case Op::kDiv:
      return math.Div(a, b);
    case Op::kMax:
      return math.Max(a, b);
    case Op::kMin:
      return math.Min(a, b);
    case Op::kPow:
      return math.Pow(a, b);
    case Op::kEqual:
      return math.Equal(a, b);
    case Op::kNotEqual:
      return !math.Equal(a, b);
    case Op::kGreater:
      return math.Less(b, a);
    case Op::kGreaterOrEqual:
      return math.Less(b, a) || math.Equal(a, b);
    case Op::kLesser:
      return math.Less(a, b);
    case Op::kLesserOrEqual:
      return math.Less(a, b) || math.Equal(a, b);
    case Op::kLogicalAnd:
      return a.As<bool>() && b.As<bool>();
    case Op::kLogicalOr:
      return a.As<bool>() || b.As<bool>();
    case Op::kLogicalXor:
      return a.As<bool>() != b.As<bool>();
    case Op::kReluBackward:
      return b.As<double>() <= 0 ? 0 : a;
    default:
      return math.Less(a, 0) ? math.Mul(a, b) : a;  // prelu
  }
}

void Map(const Call& call, absl::FunctionRef<Number(Number)> function) {
  const int64_t count = call.result().type.element_count();
  for (int64_t i = 0; i < count; ++i) {
    call.result().Set(i, function(call.operand(0).Get(i)));
  }
}

// Fills the result from each element and its block's scale and zero point.
void MapBlocks(const Call& call,
               absl::FunctionRef<double(double, double, double)> function) {
  const Shape& shape = call.result().type.shape;
  const Shape& blocks = call.operand(1).type.shape;
  Index block(blocks.size());
  Fill(call.result(), [&](const Index& index) {
    for (size_t axis = 0; axis < blocks.size(); ++axis) {
      block[axis] = index[axis] / (shape[axis] / blocks[axis]);
    }
    return function(Real(call.operand(0), index), Real(call.operand(1), block),
                    Real(call.operand(2), block));
  });
}

}  // namespace

void RealFunction(const Call& call) {
  const Attributes& options = call.attributes;
  const double alpha = options.Has("alpha") ? options.Float("alpha") : 0;
  const double beta = options.Has("beta") ? options.Float("beta") : 0;
  Map(call, [&](Number x) {
    return RealResult(call.op, x.As<double>(), alpha, beta);
  });
}

void Unary(const Call& call) {
  const Arithmetic math(call.operand(0).type.data_type);
  Map(call, [&](Number x) { return UnaryResult(call, math, x); });
}

void Binary(const Call& call) {
  const Arithmetic math(call.operand(0).type.data_type);
  Fill(call.result(), [&](const Index& index) {
    return BinaryResult(call.op, math, Element(call.operand(0), index),
                        Element(call.operand(1), index));
  });
}

void Where(const Call& call) {
  Fill(call.result(), [&](const Index& index) {
    const bool condition = Element(call.operand(0), index).As<bool>();
    return Element(call.operand(condition ? 1 : 2), index);
  });
}

// The quotient is a float32, as in the specification: that settles which
// quotients are ties. Storing the sum saturates it.
void QuantizeLinear(const Call& call) {
  MapBlocks(call, [](double x, double scale, double zero_point) {
    return std::nearbyint(static_cast<float>(x / scale)) + zero_point;
  });
}

void DequantizeLinear(const Call& call) {
  MapBlocks(call, [](double x, double scale, double zero_point) {
    return (x - zero_point) * scale;
  });
}

}  // namespace weldnn::reference
