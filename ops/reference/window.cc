#include <cstdint>
#include <string_view>
#include <vector>

#include "base/strides.h"
#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

// The axes of a 4-D tensor in a chosen order, whatever its layout. Both are
// spelled with a letter for each axis.
class Axes {
 public:
  Axes(const Tensor& tensor, std::string_view layout, std::string_view order) {
    const std::vector<int64_t> strides = RowMajorStrides(tensor.type.shape);
    for (const char letter : order) {
      shape_.push_back(tensor.type.shape[layout.find(letter)]);
      strides_.push_back(strides[layout.find(letter)]);
    }
  }

  const Shape& shape() const { return shape_; }
  int64_t Offset(int64_t a, int64_t b, int64_t c, int64_t d) const {
    return a * strides_[0] + b * strides_[1] + c * strides_[2] +
           d * strides_[3];
  }

 private:
  Shape shape_;
  std::vector<int64_t> strides_;
};

struct Tap {
  int64_t filter;  // The coordinate in the window.
  int64_t input;
};

// The taps that join an output coordinate to the input. `axis` is 0 for the
// height and 1 for the width.
std::vector<Tap> Taps(const Call& call, size_t axis, int64_t output,
                      int64_t window, int64_t inputs) {
  const int64_t padding = call.attributes.Ints("padding")[2 * axis];
  const int64_t stride = call.attributes.Ints("strides")[axis];
  const int64_t dilation = call.attributes.Ints("dilations")[axis];
  // A pool's window may be far larger than any tensor.
  int64_t first = 0;
  if (call.op != Op::kConvTranspose2d) {
    const int64_t start = output * stride - padding;
    first = std::max<int64_t>(0, -start / dilation);
    window = std::min(window, (inputs - start) / dilation + 1);
  }
  std::vector<Tap> taps;
  for (int64_t k = first; k < window; ++k) {
    const int64_t shift = k * dilation - padding;
    int64_t input = output * stride + shift;
    if (call.op == Op::kConvTranspose2d) {  // Input and output trade places.
      if ((output - shift) % stride != 0) continue;
      input = (output - shift) / stride;
    }
    if (input >= 0 && input < inputs) taps.push_back({k, input});
  }
  return taps;
}

// The filter as [height][width][input channel][output channel in its group].
std::vector<double> ReadFilter(const Call& call, const Axes& filter,
                               const Shape& shape) {
  const int64_t channels = shape[2] / call.attributes.Int("groups");
  std::vector<double> weights;
  weights.reserve(ElementCount(shape));
  ForEachIndex(shape, [&](const Index& at) {
    // A transposed filter has all the input channels and one group's outputs;
    // a plain one has it the other way around.
    const int64_t group = at[2] / channels;
    const int64_t offset = call.op == Op::kConvTranspose2d
                               ? filter.Offset(at[0], at[1], at[2], at[3])
                               : filter.Offset(at[0], at[1], at[2] % channels,
                                               group * shape[3] + at[3]);
    weights.push_back(call.operand(1).Get(offset).As<double>());
  });
  return weights;
}

}  // namespace

void Convolve(const Call& call) {
  const std::string_view layout = call.attributes.String("inputLayout");
  const Axes input(call.operand(0), layout, "nhwc");
  const Axes output(call.result(), layout, "nhwc");
  const Axes filter(call.operand(1), call.attributes.String("filterLayout"),
                    "hwio");
  const Shape& in = input.shape();
  const Shape& out = output.shape();
  const Shape& window = filter.shape();
  const int64_t group_inputs = in[3] / call.attributes.Int("groups");
  const int64_t group_outputs = out[3] / call.attributes.Int("groups");

  const std::vector<double> x = ToDoubles(call.operand(0));
  const std::vector<double> weights =
      ReadFilter(call, filter, {window[0], window[1], in[3], group_outputs});
  const Tensor* bias = call.operands[2];
  const std::vector<double> biases =
      bias == nullptr ? std::vector<double>(out[3]) : ToDoubles(*bias);

  ForEachIndex({out[0], out[1], out[2]}, [&](const Index& pixel) {
    std::vector<double> sums = biases;
    for (const Tap h : Taps(call, 0, pixel[1], window[0], in[1])) {
      for (const Tap w : Taps(call, 1, pixel[2], window[1], in[2])) {
        const int64_t tap = h.filter * window[1] + w.filter;
        for (int64_t c = 0; c < in[3]; ++c) {
          const double value = x[input.Offset(pixel[0], h.input, w.input, c)];
          const double* row = &weights[(tap * in[3] + c) * group_outputs];
          double* group = &sums[c / group_inputs * group_outputs];
          for (int64_t o = 0; o < group_outputs; ++o)
            group[o] += value * row[o];
        }
      }
    }
    for (int64_t o = 0; o < out[3]; ++o) {
      call.result().Set(output.Offset(pixel[0], pixel[1], pixel[2], o),
                        Wrapped(sums[o], call.result().type.data_type));
    }
  });
}

void Pool(const Call& call) {
  const Tensor& x = call.operand(0);
  const std::string_view layout = call.attributes.String("layout");
  const Axes input(x, layout, "hwnc");
  const Axes output(call.result(), layout, "hwnc");
  const Shape& in = input.shape();
  const Shape& out = output.shape();
  const std::vector<int64_t>& window = call.attributes.Ints("windowDimensions");
  Op reduction = Op::kReduceMax;
  if (call.op == Op::kAveragePool2d) reduction = Op::kReduceMean;
  if (call.op == Op::kL2Pool2d) reduction = Op::kReduceL2;

  const bool empty_is_zero = !call.attributes.Bool("emptyIsLowest");

  std::vector<Number> values;
  ForEachIndex({out[0], out[1]}, [&](const Index& pixel) {
    const std::vector<Tap> rows = Taps(call, 0, pixel[0], window[0], in[0]);
    const std::vector<Tap> columns = Taps(call, 1, pixel[1], window[1], in[1]);
    ForEachIndex({out[2], out[3]}, [&](const Index& map) {
      values.clear();
      for (const Tap h : rows) {
        for (const Tap w : columns) {
          values.push_back(
              x.Get(input.Offset(h.input, w.input, map[0], map[1])));
        }
      }
      if (values.empty() && empty_is_zero) values.emplace_back(0);
      call.result().Set(output.Offset(pixel[0], pixel[1], map[0], map[1]),
                        Combine(reduction, x.type.data_type, values));
    });
  });
}

}  // namespace weldnn::reference
