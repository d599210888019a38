// Convolutions, pools, matrix products and recurrent networks.

#include "api/driver/driver.h"
#include "base/element.h"
#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

struct Image {
  Operand x;
  InputLayout layout;
  int64_t channel_axis() const { return layout == InputLayout::kNchw ? 1 : 3; }
};

Image AnyImage(Network& net, int64_t channels, DataType type,
               int64_t smallest = 9) {
  const int64_t batch = net.OneIn(3) ? net.Draw(2, 3) : 1;
  const int64_t height = net.Draw(smallest, 24);
  const int64_t width =
      net.OneIn(4) ? net.Draw(60, 170) : net.Draw(smallest, 37);
  if (net.OneIn(2))
    return {net.In({batch, channels, height, width}, type), InputLayout::kNchw};
  return {net.In({batch, height, width, channels}, type), InputLayout::kNhwc};
}

std::vector<int64_t> Pair(Network& net, int64_t most) {
  return {net.Draw(1, most), net.Draw(1, most)};
}

std::vector<int64_t> AnyPadding(Network& net, int64_t most) {
  return {net.Draw(0, most), net.Draw(0, most), net.Draw(0, most),
          net.Draw(0, most)};
}

Operand AnyWeights(Network& net, const Shape& shape, DataType type) {
  return net.OneIn(5) ? net.In(shape, type) : net.Weights(shape, type);
}

Operand AnyEpilogue(Network& net, Operand y, int64_t channel_axis) {
  if (net.OneIn(2)) y = net.Norm(y, channel_axis);
  if (net.OneIn(2))
    y = net.Add(y, net.In(net.ShapeOf(y), net.TypeOf(y).data_type));
  return net.OneIn(2) ? net.Relu(y) : y;
}

TEST(Differential, DeepMatmul) {
  CheckSeeds(3, [](Network& net) {
    const Operand x = net.In({net.Draw(60, 70), 3072});
    const Operand y = net.Matmul(x, net.Weights({3072, net.Draw(90, 110)}));
    return AnyEpilogue(net, y, 1);
  });
}

TEST(Differential, Conv2d) {
  CheckSeeds(36, [](Network& net) {
    const DataType type = AnyFloat(net);
    const int64_t groups = net.OneIn(3) ? net.Draw(2, 4) : 1;
    const auto in = net.Pick<int64_t>({1, 3, 8, 13, 32});
    const auto out = net.Pick<int64_t>({1, 5, 16, 24, 37, 64});
    Image image = AnyImage(net, groups * in, type);
    if (net.OneIn(3))
      image.x = net.Relu(net.Norm(image.x, image.channel_axis()));
    const std::vector<int64_t> taps = Pair(net, net.OneIn(3) ? 1 : 4);
    const Operand filter =
        AnyWeights(net, {groups * out, in, taps[0], taps[1]}, type);
    const Operand y =
        net.Conv2d(image.x, filter,
                   {.padding = AnyPadding(net, net.OneIn(3) ? 0 : 3),
                    .strides = Pair(net, 3),
                    .dilations = Pair(net, 2),
                    .groups = groups,
                    .input_layout = image.layout,
                    .bias = net.Weights({groups * out}, type)});
    return AnyEpilogue(net, y, image.channel_axis());
  });
}

TEST(Differential, Winograd) {
  CheckSeeds(12, [](Network& net) {
    const auto in = net.Pick<int64_t>({48, 64, 77});
    const auto out = net.Pick<int64_t>({32, 48, 56, 80});
    Image image = AnyImage(net, in, DataType::kFloat32, 3);
    if (net.OneIn(3))
      image.x = net.Relu(net.Norm(image.x, image.channel_axis()));
    const Operand filter = net.Weights({out, in, 3, 3});
    return AnyEpilogue(net,
                       net.Conv2d(image.x, filter,
                                  {.padding = AnyPadding(net, 2),
                                   .input_layout = image.layout}),
                       image.channel_axis());
  });
}

TEST(Differential, DepthwiseConv2d) {
  CheckSeeds(18, [](Network& net) {
    const DataType type = AnyFloat(net);
    const auto channels = net.Pick<int64_t>({2, 8, 19, 48});
    const Image image = AnyImage(net, channels, type);
    const std::vector<int64_t> taps = Pair(net, 5);
    const Operand filter =
        AnyWeights(net, {channels, 1, taps[0], taps[1]}, type);
    const Operand y =
        net.Conv2d(image.x, filter,
                   {.padding = AnyPadding(net, net.OneIn(5) ? 30 : 3),
                    .strides = Pair(net, 2),
                    .dilations = Pair(net, 2),
                    .groups = channels,
                    .input_layout = image.layout});
    return AnyEpilogue(net, y, image.channel_axis());
  });
}

TEST(Differential, ConvTranspose2d) {
  CheckSeeds(24, [](Network& net) {
    const DataType type = AnyFloat(net);
    const bool depthwise = net.OneIn(5);
    const int64_t groups = depthwise ? 11 : net.Draw(1, 2);
    const int64_t in = depthwise ? 1 : net.Pick<int64_t>({3, 16});
    const int64_t out = depthwise ? 1 : net.Pick<int64_t>({3, 16, 21});
    const Image image = AnyImage(net, groups * in, type, 7);
    const std::vector<int64_t> taps = Pair(net, 4);
    const std::vector<int64_t> strides = Pair(net, 3);
    const Operand filter =
        AnyWeights(net, {groups * in, out, taps[0], taps[1]}, type);
    const Operand y =
        net.ConvTranspose2d(image.x, filter,
                            {.padding = AnyPadding(net, 3),
                             .strides = strides,
                             .dilations = Pair(net, 2),
                             .output_padding = {net.Draw(0, strides[0] - 1),
                                                net.Draw(0, strides[1] - 1)},
                             .groups = groups,
                             .input_layout = image.layout});
    return AnyEpilogue(net, y, image.channel_axis());
  });
}

TEST(Differential, ConvTranspose2dWithUnevenGroupsIsRefused) {
  Network net;
  const Operand x = net.In({1, 4, 5, 5});
  const Graph graph = net.Finish({net.ConvTranspose2d(
      x, net.Weights({4, 1, 3, 3}), {.groups = 3, .label = "up"})});
  EXPECT_EQ(CompileProgram(graph, {}).status().message(),
            "convTranspose2d [up]: input [1,4,5,5] has 4 channels, which "
            "groups=3 does not divide");
}

TEST(Differential, Pools) {
  CheckSeeds(24, [](Network& net) {
    const int64_t kind = net.Draw(0, 2);
    const DataType type = kind == 0 ? AnyType(net) : AnyFloat(net);
    Image image = AnyImage(net, net.Pick<int64_t>({1, 8, 21, 40}), type,
                           net.OneIn(4) ? 20 : 9);
    if (net.OneIn(4))
      image.x = net.Pad(image.x, {0, 1, 1, 0}, {0, 0, 2, 0},
                        {.value = net.OneIn(2) ? Lowest(type) : 0});
    const Pool2dOptions options{
        .window_dimensions = Pair(net, 4),
        .padding = AnyPadding(net, 2),
        .strides = Pair(net, 3),
        .dilations = Pair(net, 2),
        .layout = image.layout,
        .output_shape_rounding =
            net.OneIn(2) ? RoundingType::kCeil : RoundingType::kFloor};
    return kind == 0   ? net.MaxPool2d(image.x, options)
           : kind == 1 ? net.AveragePool2d(image.x, options)
                       : net.L2Pool2d(image.x, options);
  });
}

TEST(Differential, Gemm) {
  CheckSeeds(30, [](Network& net) {
    const DataType type = AnyFloat(net);
    const auto size = [&] {
      return net.Pick<int64_t>({1, 2, 7, 16, 49, 100, 256});
    };
    const int64_t m = size();
    const int64_t k = size();
    const int64_t n = size();
    const GemmOptions options{.c = net.Weights(AnyBroadcast(net, {m, n}), type),
                              .alpha = net.OneIn(2) ? 1 : 0.75,
                              .beta = -2,
                              .a_transpose = net.OneIn(3),
                              .b_transpose = net.OneIn(2)};
    const Operand a =
        net.In(options.a_transpose ? Shape{k, m} : Shape{m, k}, type);
    const Shape b = options.b_transpose ? Shape{n, k} : Shape{k, n};
    return AnyEpilogue(
        net,
        net.Gemm(a, net.OneIn(2) ? net.In(b, type) : net.Weights(b, type),
                 options),
        1);
  });
}

TEST(Differential, BatchedMatmul) {
  CheckSeeds(18, [](Network& net) {
    const auto matrices = [&](int64_t rows, int64_t columns) {
      Shape shape = AnyBroadcast(net, {2, 3});
      shape.insert(shape.end(), {rows, columns});
      return shape;
    };
    const int64_t k = net.Draw(1, 130);
    const Operand a = net.In(matrices(net.Draw(1, 70), k));
    const Shape b = matrices(k, net.Draw(1, 130));
    const Operand y = net.Matmul(a, net.OneIn(2) ? net.In(b) : net.Weights(b));
    return net.Tanh(net.Linear(
        net.Transpose(
            y, {.permutation = AnyPermutation(net, net.TypeOf(y).rank())}),
        {.alpha = 0.1}));
  });
}

TEST(Differential, Recurrent) {
  CheckSeeds(12, [](Network& net) {
    const bool lstm = net.OneIn(2);
    const auto direction = static_cast<RecurrentDirection>(net.Draw(0, 2));
    const int64_t ways = direction == RecurrentDirection::kBoth ? 2 : 1;
    const int64_t steps = net.Draw(1, 9);
    const int64_t batch = net.Draw(1, 9);
    const auto hidden = net.Pick<int64_t>({5, 32, 67});
    const int64_t gates = (lstm ? 4 : 3) * hidden;
    const auto small = [&](const Shape& shape) {
      return net.OneIn(3) ? net.In(shape, DataType::kFloat32, {-0.3, 0.3})
                          : net.Weights(shape, DataType::kFloat32, {-0.3, 0.3});
    };
    const Operand x = net.In({steps, batch, 19});
    const Operand w = small({ways, gates, 19});
    const Operand r = small({ways, gates, hidden});
    if (lstm) {
      return net.Lstm(x, w, r, steps, hidden,
                      {.bias = small({ways, gates}),
                       .peephole_weight = small({ways, 3 * hidden}),
                       .initial_cell_state = small({ways, batch, hidden}),
                       .return_sequence = net.OneIn(2),
                       .direction = direction});
    }
    return net.Gru(x, w, r, steps, hidden,
                   {.bias = small({ways, gates}),
                    .recurrent_bias = small({ways, gates}),
                    .initial_hidden_state = small({ways, batch, hidden}),
                    .reset_after = net.OneIn(2),
                    .return_sequence = net.OneIn(2),
                    .direction = direction});
  });
}

}  // namespace
}  // namespace weldnn::test
