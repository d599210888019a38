// float16 and quantized weights, which kernels widen as they go.

#include "api/driver/driver.h"
#include "base/element.h"
#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

using enum DataType;

// With one scale and zero point for each element of `blocks`.
Operand Quantized(Network& net, const Shape& shape, const Shape& blocks,
                  DataType type, DataType real = kFloat32) {
  const Range range = {Lowest(type).As<double>(), Highest(type).As<double>()};
  const Operand elements = net.Weights(shape, type, range);
  const Operand scales = net.Weights(blocks, real, {0.01, 0.02});
  return net.DequantizeLinear(elements, scales,
                              net.Weights(blocks, type, range));
}

Operand AnyNarrow(Network& net, const Shape& shape, DataType real) {
  if (net.OneIn(5)) return net.Cast(net.Weights(shape, kFloat16), real);
  Shape blocks = shape;
  for (int64_t& extent : blocks) {
    const auto block = net.Pick<int64_t>({1, 2, 3, 32, extent, extent});
    if (extent % block == 0) extent /= block;
  }
  return Quantized(net, shape, blocks,
                   net.Pick<DataType>({kInt4, kUint4, kInt8, kUint8}), real);
}

TEST(Differential, MatmulWithNarrowWeights) {
  CheckSeeds(36, [](Network& net) {
    const DataType type = AnyFloat(net);
    const auto depth = net.Pick<int64_t>({96, 99, 192});
    const auto columns = net.Pick<int64_t>({192, 201, 258});
    Operand weights;
    if (net.OneIn(2)) {
      weights = AnyNarrow(
          net, net.OneIn(4) ? Shape{2, depth, columns} : Shape{depth, columns},
          type);
    } else {
      weights = net.Transpose(net.Reshape(
          AnyNarrow(net, {columns, 3, depth / 3}, type), {columns, depth}));
    }
    return net.Matmul(net.In({net.Pick<int64_t>({1, 2, 5, 31}), depth}, type),
                      weights);
  });
}

TEST(Differential, ConvWithNarrowWeights) {
  CheckSeeds(9, [](Network& net) {
    const DataType type = AnyFloat(net);
    const int64_t groups = net.Draw(1, 2);
    const auto in = net.Pick<int64_t>({31, 32});
    const auto out = net.Pick<int64_t>({64, 70});
    const Operand x = net.In({1, groups * in, net.Draw(3, 7), 5}, type);
    if (net.OneIn(3)) {
      return net.ConvTranspose2d(x,
                                 AnyNarrow(net, {groups * in, out, 3, 3}, type),
                                 {.strides = {2, 2}, .groups = groups});
    }
    return net.Norm(net.Conv2d(x, AnyNarrow(net, {out, in, 3, 3}, type),
                               {.groups = groups}),
                    1);
  });
}

// Of the weights, for a product with `rows` rows that is one kernel.
double BitsEach(Network& net, Operand weights, int64_t rows) {
  const auto [type, shape] = net.TypeOf(weights);
  const Operand y = net.Matmul(net.In({rows, shape[0]}, type), weights);
  const Program program = CompileProgram(net.Finish({y}), {}).value();
  EXPECT_EQ(program.steps.size(), 1);
  int64_t bytes = 0;
  for (const Buffer& constant : program.constants) bytes += constant.size();
  return 8.0 * bytes / ElementCount(shape);
}

TEST(NarrowWeights, StayNarrow) {
  for (const int64_t rows : {1, 50}) {
    Network net;
    EXPECT_EQ(BitsEach(net, net.Weights({256, 384}, kFloat16), rows), 16);
    EXPECT_LT(BitsEach(net, Quantized(net, {256, 384}, {1, 384}, kInt8), rows),
              8.3);
    EXPECT_LT(BitsEach(net, Quantized(net, {256, 384}, {256, 1}, kUint8), rows),
              11);
    const Operand blocks = Quantized(net, {384, 8, 32}, {384, 8, 1}, kUint4);
    EXPECT_LE(
        BitsEach(net, net.Transpose(net.Reshape(blocks, {384, 256})), rows), 6);
  }
}

TEST(NarrowWeights, ThatFitInTwoBitsTakeNoMore) {
  for (const int64_t rows : {1, 50}) {
    Network net;
    const Operand weights = net.DequantizeLinear(
        net.Weights({264, 384}, kUint4, {0, 3}), net.Weights({1, 384}),
        net.Weights({1, 384}, kUint4));
    EXPECT_LT(BitsEach(net, weights, rows), 2.4);
    net.Check({net.Matmul(net.In({rows, 264}), weights)});
  }
}

TEST(TiedWeights, AreHeldOnce) {
  Network net;
  const Shape shape = {2501, 72};
  const Operand transposed = net.Transpose(net.Weights({72, 2501}));
  for (const auto& [table, bits] :
       {std::pair{net.Weights(shape), 32},
        {transposed, 32},
        {net.Cast(net.Weights(shape, kFloat16), kFloat32), 16},
        {Quantized(net, shape, {2501, 1}, kInt8), 8},
        {Quantized(net, shape, {2501, 1}, kInt4), 4}}) {
    const auto embed = [&] {
      return net.Gather(table, net.In({7}, kInt32, {-2501, 2500}));
    };
    const std::vector outputs = {
        net.Matmul(net.Relu(embed()), net.Transpose(table)), embed()};
    net.Check(outputs);
    const Program program = CompileProgram(net.Finish(outputs), {}).value();
    int64_t bytes = program.arena_bytes;
    for (const Buffer& constant : program.constants) bytes += constant.size();
    EXPECT_LT(8.0 * bytes / ElementCount(shape), bits + 3) << bits;
  }
}

TEST(NarrowWeights, ATableIsWidenedOnlyWhereItIsRead) {
  Network net;
  const Operand table = Quantized(net, {500, 64}, {500, 2}, kInt4);
  const Operand y = net.Gather(table, net.In({7}, kInt32, {0, 499}));
  net.Check({y});
  const Program program = CompileProgram(net.Finish({y}), {}).value();
  int64_t bytes = program.arena_bytes;
  for (const Buffer& constant : program.constants) bytes += constant.size();
  EXPECT_LT(bytes, 500 * 64);
}

}  // namespace
}  // namespace weldnn::test
