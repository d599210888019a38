// Elementwise operators and conversions.

#include <cmath>
#include <limits>

#include "base/element.h"
#include "ops/op_table.h"
#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

// The values at which operators go wrong, in an order that differs with `step`.
Operand Extremes(Network& net, DataType type, int64_t step) {
  const std::vector<Number> values = {0,
                                      -0.0,
                                      1,
                                      -1,
                                      2,
                                      -3,
                                      7,
                                      0.5,
                                      -1.5,
                                      2.5,
                                      300.7,
                                      -1e30,
                                      3e9,
                                      1e19,
                                      Lowest(type),
                                      Highest(type),
                                      std::numeric_limits<double>::quiet_NaN()};
  const int64_t count = std::ssize(values);
  Tensor tensor = Tensor::Zeros({type, {count * count}}).value();
  for (int64_t i = 0; i < count * count; ++i)
    tensor.Set(i, values[i / step % count]);
  return net.In(tensor);
}

std::vector<DataType> TypesOf(Op op) {
  std::vector<DataType> types;
  for (DataType type : kAllDataTypes) {
    if (InfoOf(op).operands[0].types.contains(type)) types.push_back(type);
  }
  return types;
}

TEST(Differential, UnaryOperators) {
  for (Op op :
       {Op::kAbs,         Op::kCeil,      Op::kCos,        Op::kElu,
        Op::kErf,         Op::kExp,       Op::kFloor,      Op::kGelu,
        Op::kHardSigmoid, Op::kHardSwish, Op::kIdentity,   Op::kLeakyRelu,
        Op::kLinear,      Op::kLog,       Op::kLogicalNot, Op::kNeg,
        Op::kReciprocal,  Op::kRelu,      Op::kRoundEven,  Op::kSigmoid,
        Op::kSign,        Op::kSin,       Op::kSoftplus,   Op::kSoftsign,
        Op::kSqrt,        Op::kTan,       Op::kTanh}) {
    Network net(static_cast<int>(op));
    std::vector<Operand> outputs;
    for (const DataType type : TypesOf(op))
      outputs.push_back(net.Apply(op, {net.In({7, 3001}, type, {-4, 9})})[0]);
    net.Check(outputs);
  }
}

TEST(Differential, BroadcastingOperators) {
  const std::vector<Op> ops = {
      Op::kAdd,       Op::kSub,           Op::kMul,        Op::kDiv,
      Op::kMax,       Op::kMin,           Op::kPow,        Op::kPrelu,
      Op::kEqual,     Op::kNotEqual,      Op::kGreater,    Op::kGreaterOrEqual,
      Op::kLesser,    Op::kLesserOrEqual, Op::kLogicalAnd, Op::kLogicalOr,
      Op::kLogicalXor};
  size_t next = 0;
  CheckSeeds(34, [&](Network& net) {
    const Op op = ops[next++ % ops.size()];
    const DataType type = net.Pick(TypesOf(op));
    const Shape shape = AnyShape(net, net.Draw(1, 8));
    const Operand a = net.In(AnyBroadcast(net, shape), type, {-3, 9});
    return net.Apply(op, {a, net.In(AnyBroadcast(net, shape), type)});
  });
}

TEST(Differential, WhereAndClamp) {
  CheckSeeds(9, [](Network& net) {
    const DataType type = AnyType(net);
    const Shape shape = AnyShape(net, net.Draw(1, 4));
    const Operand condition =
        net.In(AnyBroadcast(net, shape), DataType::kUint8);
    const Operand x = net.Clamp(net.In(shape, type, {-9, 9}),
                                {.min_value = 1, .max_value = 5});
    return net.Where(condition, x, net.In(AnyBroadcast(net, shape), type));
  });
}

// A result this large is stored past the caches, if it is aligned for that.
TEST(Differential, HugeResult) {
  Network net;
  const Operand column = net.In({1601, 1});
  net.Check({net.Add(column, net.In({4096}))});
}

// A division that trapped would end the test.
TEST(Differential, ExactOperatorsOnExtremes) {
  for (DataType type : TypesOf(Op::kAdd)) {
    Network net(static_cast<int>(type));
    const Operand a = Extremes(net, type, 1);
    const Operand b = Extremes(net, type, 17);
    std::vector<Operand> outputs = {net.Max(a, b), net.Min(a, b),
                                    net.Lesser(a, b), net.NotEqual(a, b),
                                    net.Clamp(a, {.min_value = 1})};
    if (IsFloat(type)) {
      outputs.insert(outputs.end(),
                     {net.IsNaN(a), net.IsInfinite(a), net.Relu(a),
                      net.Cast(net.RoundEven(a), DataType::kInt8)});
    } else {
      outputs.insert(outputs.end(),
                     {net.Div(a, b), net.Mul(a, b), net.Pow(a, b)});
    }
    net.Check(outputs);
  }
}

TEST(Differential, EveryCast) {
  for (DataType from : TypesOf(Op::kCast)) {
    Network net(static_cast<int>(from));
    const Operand x = net.Concat(
        {Extremes(net, from, 1), net.In({100}, from, {-200, 200})}, 0);
    std::vector<Operand> outputs;
    for (DataType to : TypesOf(Op::kCast)) outputs.push_back(net.Cast(x, to));
    net.Check(outputs);
  }
}

TEST(Differential, Quantization) {
  CheckSeeds(18, [](Network& net) {
    const DataType stored = net.Pick(TypesOf(Op::kDequantizeLinear));
    const DataType real = AnyFloat(net);
    const Shape blocks = AnyShape(net, net.Draw(1, 3), 100);
    Shape shape = blocks;
    for (int64_t& extent : shape) extent *= net.Pick<int64_t>({1, 3, 16});
    const Operand scale = net.Weights(blocks, real, {0.01, 0.5});
    const Operand zero = net.Weights(blocks, stored, {-5, 5});
    const Operand quantized =
        net.QuantizeLinear(net.In(shape, real), scale, zero);
    return std::vector{
        quantized,
        net.DequantizeLinear(net.In(shape, stored, {-100, 100}), scale, zero)};
  });
}

}  // namespace
}  // namespace weldnn::test
