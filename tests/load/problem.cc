#include "tests/load/problem.h"

#include <array>
#include <random>
#include <utility>

#include "graph/reference/evaluate.h"
#include "weldnn/builder.h"

namespace weldnn::test {
namespace {

constexpr int kSamples = 3;

class Maker {
 public:
  explicit Maker(uint32_t seed) : seed_(seed), random_(seed) {}

  Problem Make() {
    constexpr std::array kFamilies = {&Maker::Elementwise, &Maker::Convolution,
                                      &Maker::Attention, &Maker::Recurrence,
                                      &Maker::Integers};
    const Operand y = (this->*kFamilies[seed_ % kFamilies.size()])();
    Problem problem = {seed_, b_.Build({{"y", y}}).value()};
    for (int i = 0; i < kSamples; ++i) {
      const Tensor x = Noise(input_shape_, 1);
      problem.samples.push_back(
          {x, EvaluateReference(problem.graph, {x}).value().front()});
    }
    return problem;
  }

 private:
  Operand Elementwise() {
    const int64_t rows = Between(1, 200);
    const int64_t columns = Between(2, 300);
    const Operand x = Input({rows, columns});
    const Operand y = b_.Tanh(b_.Add(x, Weights({columns})));
    return b_.Transpose(b_.LayerNormalization(b_.Concat({x, y}, 1)));
  }

  Operand Convolution() {
    const int64_t in = Between(3, 24);
    const int64_t out = Between(4, 32);
    const Operand x = Input({1, in, Between(6, 18), Between(6, 18)});
    const Operand y =
        b_.Conv2d(x, Weights({out, in, 3, 3}),
                  {.padding = {1, 1, 1, 1}, .bias = Weights({out})});
    return b_.MaxPool2d(b_.Relu(y), {.window_dimensions = {2, 2}});
  }

  Operand Attention() {
    const int64_t width = Between(8, 96);
    const Operand x = Input({Between(8, 96), width});
    const Operand scores =
        b_.Matmul(b_.Matmul(x, Weights({width, width})), b_.Transpose(x));
    return b_.Matmul(b_.Softmax(scores, 1), x);
  }

  Operand Recurrence() {
    const int64_t steps = Between(2, 12);
    const int64_t in = Between(2, 24);
    const int64_t hidden = Between(2, 24);
    const Operand x = Input({steps, Between(1, 4), in});
    const Operand weight = Weights({1, 3 * hidden, in});
    return b_.Gru(x, weight, Weights({1, 3 * hidden, hidden}), steps, hidden)
        .front();
  }

  Operand Integers() {
    const Operand x = Input({Between(1, 100), Between(2, 100)});
    const Operand scaled = b_.Mul(x, b_.Constant(DataType::kFloat32, 64));
    return b_.CumulativeSum(b_.Cast(scaled, DataType::kInt32), 1);
  }

  int64_t Between(int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random_);
  }

  Tensor Noise(Shape shape, float limit) {
    Tensor tensor =
        Tensor::Zeros({DataType::kFloat32, std::move(shape)}).value();
    std::uniform_real_distribution any(-limit, limit);
    for (int64_t i = 0, end = tensor.type.element_count(); i < end; ++i)
      tensor.Set(i, any(random_));
    return tensor;
  }

  Operand Input(Shape shape) {
    input_shape_ = std::move(shape);
    return b_.Input("x", {DataType::kFloat32, input_shape_});
  }

  Operand Weights(Shape shape) {
    return b_.Constant(Noise(std::move(shape), 0.25F));
  }

  uint32_t seed_;
  std::mt19937 random_;
  GraphBuilder b_;
  Shape input_shape_;
};

}  // namespace

Problem MakeProblem(uint32_t seed) { return Maker(seed).Make(); }

}  // namespace weldnn::test
