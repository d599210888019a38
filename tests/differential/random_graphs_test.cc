// Random graphs, rich in what breaks fusion: shared values, intermediates that
// are outputs, broadcasts, views and odd sizes.

#include <algorithm>
#include <cmath>

#include "tests/differential/movement.h"

namespace weldnn::test {
namespace {

using Ints = std::vector<int64_t>;

// Every step keeps its result near 1 in size, and none magnifies an error much,
// so one tolerance suits all outputs.
class Generator {
 public:
  explicit Generator(Network& net) : net_(net) {
    values_.push_back(net.In(AnyShape(net, net.Draw(2, 4), 12000)));
  }

  std::vector<Operand> Generate() {
    for (int64_t steps = net_.Draw(3, 14); steps > 0; --steps)
      values_.push_back(
          Step(net_.OneIn(4) ? net_.Pick(values_) : values_.back()));
    std::vector<Operand> outputs = {values_.back()};
    for (const Operand value : values_) {
      if (net_.OneIn(5)) outputs.push_back(value);
    }
    return outputs;
  }

 private:
  static constexpr int64_t kMaxElements = 30000;

  int64_t AnyAxis(const Shape& shape) {
    return net_.Draw(0, std::ssize(shape) - 1);
  }

  // An earlier value of that shape if there is one, and else a new one.
  Operand Partner(const Shape& shape) {
    std::vector<Operand> alike;
    for (const Operand value : values_) {
      if (net_.ShapeOf(value) == shape) alike.push_back(value);
    }
    if (!alike.empty() && !net_.OneIn(3)) return net_.Pick(alike);
    return Fresh(AnyBroadcast(net_, shape));
  }

  Operand Fresh(const Shape& shape, double bound = 1.5) {
    const Range range = {-bound, bound};
    return net_.OneIn(3) ? net_.In(shape, DataType::kFloat32, range)
                         : net_.Weights(shape, DataType::kFloat32, range);
  }

  Operand Step(Operand x) {
    const Shape shape = net_.ShapeOf(x);
    const int64_t kind = net_.Draw(0, 9);
    if (kind < 3) return Arithmetic(x, shape);
    if (kind < 4) return Reduction(x, shape);
    if (ElementCount(shape) > kMaxElements) return x;
    if (kind < 7 || shape.size() < 2) return AnyMovement(net_, x);
    return shape.size() == 4 && kind < 9 ? Window(x, shape) : Product(x, shape);
  }

  Operand Arithmetic(Operand x, const Shape& shape) {
    switch (net_.Draw(0, 6)) {
      case 0:
        return net_.Add(x, Partner(shape));
      case 1:
        return net_.Sub(Fresh(AnyBroadcast(net_, shape)), x);
      case 2:
        return net_.Mul(net_.Sigmoid(Partner(shape)), x);
      case 3:
        return net_.Max(Partner(shape), x);
      case 4:
        return net_.Norm(x, AnyAxis(shape));
      case 5:
        return net_.Gelu(x);
      default:
        return net_.LeakyRelu(x);
    }
  }

  Operand Reduction(Operand x, const Shape& shape) {
    const ReduceOptions options = {.axes = AnyAxes(net_, std::ssize(shape)),
                                   .keep_dimensions = true};
    switch (net_.Draw(0, 3)) {
      case 0:
        return net_.Add(x, net_.ReduceMean(x, options));
      case 1:
        return net_.ReduceMax(x, options);
      case 2:
        return net_.Softmax(x, AnyAxis(shape));
      default:
        return net_.LayerNormalization(x,
                                       {.axes = options.axes, .epsilon = 0.5});
    }
  }

  Operand Window(Operand x, const Shape& shape) {
    const InputLayout layout =
        net_.OneIn(2) ? InputLayout::kNchw : InputLayout::kNhwc;
    const int64_t channels = shape[layout == InputLayout::kNchw ? 1 : 3];
    const int64_t half = net_.Draw(0, 1);
    const int64_t taps = 2 * half + 1;
    const Ints padding(4, half);
    const Ints strides(2, net_.OneIn(4) ? 2 : 1);
    if (net_.OneIn(4)) {
      return net_.MaxPool2d(x, {.window_dimensions = Ints{taps, taps},
                                .padding = padding,
                                .strides = strides,
                                .layout = layout});
    }
    const int64_t groups = net_.OneIn(3) ? channels : 1;
    const int64_t outputs = groups > 1 ? channels : Columns(shape, channels);
    const Operand filter = Fresh({outputs, channels / groups, taps, taps},
                                 2.0 / taps / std::sqrt(channels / groups));
    return net_.Conv2d(x, filter,
                       {.padding = padding,
                        .strides = strides,
                        .groups = groups,
                        .input_layout = layout});
  }

  // How many columns to make of `depth`, within the bounds on size and work.
  int64_t Columns(const Shape& shape, int64_t depth) {
    const int64_t most = kMaxElements / (ElementCount(shape) / depth);
    return std::min(
        most, net_.Pick<int64_t>({3, 16, 21, std::min<int64_t>(depth, 40)}));
  }

  Operand Product(Operand x, const Shape& shape) {
    const int64_t depth = shape.back();
    const double bound = 2 / std::sqrt(depth);
    Shape keys = shape;
    keys.back() = Columns(shape, depth);
    keys.end()[-2] = depth;
    if (net_.OneIn(2))
      return net_.Matmul(x, Fresh({depth, keys.back()}, bound));
    const Operand scores = net_.Matmul(x, Fresh(keys, bound));
    values_.push_back(scores);
    if (net_.OneIn(3)) return scores;
    std::swap(keys.back(), keys.end()[-2]);
    const Operand masked =
        net_.Add(scores, Partner(Shape(net_.ShapeOf(scores))));
    return net_.Matmul(net_.Softmax(masked, std::ssize(shape) - 1),
                       Fresh(keys));
  }

  Network& net_;
  std::vector<Operand> values_;
};

TEST(Differential, RandomGraphs) {
  CheckSeeds(100, [](Network& net) { return Generator(net).Generate(); });
}

}  // namespace
}  // namespace weldnn::test
