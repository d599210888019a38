// Reductions, scans, softmax and the normalizations.

#include <limits>

#include "base/element.h"
#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

TEST(Differential, Reductions) {
  const std::vector<Op> ops = {Op::kReduceL1,        Op::kReduceSum,
                               Op::kReduceSumSquare, Op::kReduceProduct,
                               Op::kReduceMax,       Op::kReduceMin,
                               Op::kReduceL2,        Op::kReduceLogSum,
                               Op::kReduceLogSumExp, Op::kReduceMean};
  size_t next = 0;
  CheckSeeds(40, [&](Network& net) {
    const size_t kind = next++ % ops.size();
    const DataType type =
        kind < 6 && net.OneIn(3) ? kDataTypes[net.Draw(2, 5)] : AnyFloat(net);
    const int64_t rank = net.Draw(1, 5);
    const Range range = ops[kind] != Op::kReduceProduct ? Range{-0.5, 3}
                        : IsFloat(type)                 ? Range{0.99, 1.01}
                                                        : Range{0.6, 1.6};
    const Operand x = net.In(AnyShape(net, rank), type, range);
    return net.Apply(
        ops[kind], {x},
        {{"axes", AnyAxes(net, rank)}, {"keepDimensions", net.OneIn(2)}});
  });
}

TEST(Differential, LongReductions) {
  for (const auto& [shape, axes] :
       std::vector<std::pair<Shape, std::vector<int64_t>>>{
           {{600000}, {0}},
           {{2, 300007}, {1}},
           {{5000, 37}, {0}},
           {{4, 3, 900, 10}, {0, 2}}}) {
    Network net(shape[0]);
    const Operand x = net.In(shape, DataType::kFloat32, {0, 1});
    net.Check({net.ReduceSum(x, {.axes = axes}),
               net.LayerNormalization(x, {.axes = axes})});
  }
}

// Each length leaves other lanes for the reduction's identity to fill.
TEST(Differential, ExtremesOfEveryShortRow) {
  for (const DataType type : kAllDataTypes) {
    if (BitWidth(type) < 8) continue;
    Network net(static_cast<uint32_t>(type));
    std::vector<Operand> outputs;
    for (int64_t length = 2; length <= 18; ++length) {
      outputs.push_back(net.ArgMin(net.In({6, length}, type, {1, 100}), 1));
      outputs.push_back(net.ArgMax(net.In({6, length}, type, {1, 100}), 1));
    }
    net.Check(outputs);
  }
}

TEST(Differential, ArgMinMax) {
  CheckSeeds(12, [](Network& net) {
    const int64_t rank = net.Draw(1, 4);
    const Shape shape = AnyShape(net, rank);
    const Operand x = net.In(shape, AnyType(net), {-50, 50});
    const int64_t axis = net.Draw(0, rank - 1);
    const ArgMinMaxOptions options{
        .keep_dimensions = net.OneIn(2),
        .output_data_type = net.OneIn(2) ? DataType::kInt64 : DataType::kInt32};
    return net.OneIn(2) ? net.ArgMax(x, axis, options)
                        : net.ArgMin(x, axis, options);
  });
}

TEST(Differential, CumulativeSum) {
  CheckSeeds(12, [](Network& net) {
    const int64_t rank = net.Draw(1, 4);
    const Shape shape = AnyShape(net, rank);
    const Operand x = net.In(
        shape, net.OneIn(2) ? DataType::kFloat32 : kDataTypes[net.Draw(1, 5)]);
    const int64_t axis = net.Draw(0, rank - 1);
    return net.CumulativeSum(
        x, axis, {.exclusive = net.OneIn(2), .reversed = net.OneIn(2)});
  });
}

TEST(Differential, Softmax) {
  CheckSeeds(15, [](Network& net) {
    const int64_t rank = net.Draw(1, 4);
    const Shape shape = AnyShape(net, rank);
    const Operand x = net.In(shape, AnyFloat(net), {-30, 200});
    return net.Softmax(x, net.Draw(0, rank - 1));
  });
}

TEST(Differential, SoftmaxSurvivesMasks) {
  for (const double masked : {-std::numeric_limits<double>::infinity(),
                              double{std::numeric_limits<float>::lowest()}}) {
    Network net;
    Tensor mask = Tensor::Zeros({DataType::kFloat32, {100}}).value();
    for (int i = 0; i < 70; ++i) mask.Set(i, masked);
    const Operand scores = net.Linear(net.In({9, 100}), {.alpha = 1e6});
    net.Check({net.Softmax(net.Add(scores, net.In(mask)), 1)});
  }
}

TEST(Differential, Normalizations) {
  CheckSeeds(24, [](Network& net) {
    const DataType type = AnyFloat(net);
    const Shape shape = AnyShape(net, 4);
    // A mean far from 0 would show a variance taken as E[x²] - E[x]².
    Operand x = net.In(shape, type, net.OneIn(2) ? Range{} : Range{20, 24});
    if (net.OneIn(3)) x = net.Add(x, net.In(shape, type));
    if (net.OneIn(4)) return net.Relu(net.Norm(x, net.Draw(0, 3)));
    if (net.OneIn(2)) {
      const bool first = net.OneIn(2);
      return net.InstanceNormalization(
          x, {.scale = net.Weights({shape[first ? 1 : 3]}, type),
              .epsilon = 0.1,
              .layout = first ? InputLayout::kNchw : InputLayout::kNhwc});
    }
    const std::vector<int64_t> axes = AnyAxes(net, 4);
    Shape parameters;
    for (int64_t axis : axes) parameters.push_back(shape[axis]);
    return net.Gelu(
        net.LayerNormalization(x, {.scale = net.Weights(parameters, type),
                                   .bias = net.In(parameters, type),
                                   .axes = axes,
                                   .epsilon = 0.1}));
  });
}

}  // namespace
}  // namespace weldnn::test
