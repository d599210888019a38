// Random matmuls, convs, pools and recurrent networks.

#include <algorithm>
#include <cmath>

#include "tests/random/operators.h"

namespace weldnn::test {
namespace {

using enum Op;

// The reference evaluator does so many products in some 30 ms.
constexpr int64_t kMaxProducts = 1'500'000;

// How many sums of `depth` products to make for each of `rows`.
int64_t Columns(Draft& d, int64_t rows, int64_t depth) {
  const int64_t most =
      std::min(4 * d.budget() / rows, kMaxProducts / (rows * depth));
  return std::clamp<int64_t>(
      most, 1,
      d.Pick({1, 3, 8, 16, 21, 32, 50, 130, depth, 20000 / depth + 1}));
}

// Sums of `depth` products with these stay near 1 in size.
ValueId Weights(Draft& d, const ValueType& type, int64_t depth) {
  const double bound = 1.9 / std::sqrt(depth);
  if (!type.is_fixed() || !d.OneIn(d.Now(type.element_count()) > 16000 ? 2 : 8))
    return d.Partner(type, {-bound, bound});
  Dims blocks = type.shape;
  for (Dim& extent : blocks)
    extent = d.Pick<Dim>({1, extent, d.Divisor(extent)});
  using enum DataType;
  const auto narrow = d.Pick<DataType>({kInt8, kUint8, kInt4, kUint4});
  const Interval numbers = IsSigned(narrow) ? Interval{-8, 7} : Interval{0, 15};
  const double middle = (numbers.low + numbers.high + 1) / 2;
  const double skew = d.OneIn(2) ? 0 : 2;
  return d.Add(kDequantizeLinear,
               {d.Constant({narrow, type.shape}, numbers),
                d.Constant({type.data_type, blocks}, {bound / 16, bound / 8}),
                d.Constant({narrow, blocks}, {middle - skew, middle + skew})});
}

// Sometimes rounds `x` to bytes and back, as a quantized layer gets it.
bool MaybeQuantize(Draft& d, ValueId& x) {
  if (d.type(x) != DataType::kFloat32 || !d.OneIn(5)) return false;
  const Dims ones(d.rank(x), 1);
  const auto type = d.Pick<DataType>({DataType::kInt8, DataType::kUint8});
  const double middle = IsSigned(type) ? 0 : 128;
  const ValueId scale = d.Constant({DataType::kFloat32, ones}, {0.01, 0.05});
  const ValueId zero = d.Leaf({type, ones}, {middle - 40, middle + 40});
  x = d.Add(kDequantizeLinear,
            {d.Add(kQuantizeLinear, {x, scale, zero}), scale, zero});
  return true;
}

// The weights of such a layer, whose outputs lie along `axis`.
ValueId Bytes(Draft& d, const Dims& shape, size_t axis, int64_t depth) {
  if (!shape.is_fixed()) return Weights(d, {DataType::kFloat32, shape}, depth);
  Dims each(shape.size(), 1);
  if (d.OneIn(2)) each[axis] = shape[axis];
  const double step = 1.9 / std::sqrt(depth) / 128;
  const double skew = d.OneIn(3) ? 9 : 0;
  return d.Add(kDequantizeLinear,
               {d.Constant({DataType::kInt8, shape}, {-128, 127}),
                d.Constant({DataType::kFloat32, each}, {step / 2, step}),
                d.Constant({DataType::kInt8, each}, {-skew, skew})});
}

// Draws the window's size, and sets how it slides.
Ints AnyWindow(Draft& d, Attributes& options) {
  if (d.OneIn(2)) {
    const int64_t half = d.Pick({0, 1, 1, 1, 2});
    options.Set("padding", Ints(4, d.OneIn(4) ? 0 : half));
    options.Set("strides", Ints(2, d.Pick({1, 1, 2})));
    return Ints(2, 2 * half + 1);
  }
  const auto each = [&](size_t count, const Ints& choices) {
    Ints list(count);
    for (int64_t& item : list) item = d.Pick(choices);
    return list;
  };
  if (d.OneIn(8)) {  // Far beyond the image.
    options.Set("padding", each(4, {0, 1, 100, 101}));
    options.Set("strides", each(2, {50, 100, 99}));
    options.Set("dilations", each(2, {1, 50, 100}));
    return each(2, {1, 2, 3});
  }
  options.Set("padding", each(4, {0, 0, 1, 1, 2, 4}));
  options.Set("strides", each(2, {1, 1, 2, 3, 4}));
  options.Set("dilations", each(2, {1, 1, 1, 2, 3}));
  return each(2, {1, 2, 3, 3, 4, 7});
}

std::string LayoutOf(Draft& d, ValueId x) {
  return (LikelyChannelAxis(d, x) == 1) != d.OneIn(4) ? "nchw" : "nhwc";
}

// Sometimes pads an open image as ONNX's SAME does, by amounts that are open.
void MaybePadAsSame(Draft& d, ValueId x, const std::string& layout,
                    const Ints& taps, Attributes& options) {
  if (!d.is_open() || !d.OneIn(4)) return;
  Dims padding;
  for (int i = 0; i < 2; ++i) {
    const Dim extent = d.shape(x)[layout.find('h') + i];
    const int64_t stride = options.Ints("strides")[i];
    const int64_t dilation =
        options.Has("dilations") ? options.Ints("dilations")[i] : 1;
    const Dim total = Max(RoundUp(extent, stride) - stride +
                              (taps[i] - 1) * dilation + 1 - extent,
                          0);
    padding.insert(padding.end(), {FloorDiv(total, 2), CeilDiv(total, 2)});
  }
  options.SetSizes("padding", padding);
}

}  // namespace

int64_t LikelyChannelAxis(const Draft& d, ValueId x) {
  const Dims shape = d.shape(x);
  if (shape[1].is_number() != shape[3].is_number())
    return shape[1].is_number() ? 1 : 3;
  return d.Now(shape[1]) > d.Now(shape[3]) ? 1 : 3;
}

ValueId AnyMatmul(Draft& d, Op op, ValueId x) {
  Attributes options = AnyOptions(d, op);
  const auto is = [&](const char* flag) {
    return op == kGemm && options.Bool(flag);
  };
  Dims shape = d.shape(x);
  const bool is_right = op == kMatmul && d.OneIn(5);
  const Dim depth = shape.end()[is("aTranspose") || is_right ? -2 : -1];
  const Dim rows = FloorDiv(Product(shape), depth);
  Dim columns = Columns(d, d.Now(rows), d.Now(depth));
  if (d.is_open() && d.OneIn(3)) columns = d.MaybeOpen(columns, rows + depth);
  shape.resize(d.OneIn(2) ? 0 : shape.size() - 2);
  if (d.OneIn(2)) shape = d.Narrowed(shape);
  if (d.Now(Product(shape) * depth * columns) > 100'000) shape.clear();
  shape.insert(shape.end(), {depth, columns});
  if (is("bTranspose") || is_right) std::swap(shape.end()[-1], shape.end()[-2]);
  const ValueId weights =
      MaybeQuantize(d, x)
          ? Bytes(d, shape, shape.size() - (is("bTranspose") ? 2 : 1),
                  d.Now(depth))
          : Weights(d, {d.type(x), shape}, d.Now(depth));
  if (is_right) return d.Add(op, {weights, x});
  if (op == kMatmul) return d.Add(op, {x, weights});
  return d.Add(
      op, {x, weights, d.Optional({d.type(x), d.Narrowed({rows, columns})})},
      options);
}

ValueId AnyConv(Draft& d, Op op, ValueId x) {
  Attributes options = AnyOptions(d, op);
  const std::string layout = LayoutOf(d, x);
  options.Set("inputLayout", layout);
  const Ints taps = AnyWindow(d, options);
  MaybePadAsSame(d, x, layout, taps, options);
  const int64_t channels = d.Now(d.shape(x)[layout.find('c')]);
  const int64_t groups = d.Pick({1, 1, 1, channels, d.Divisor(channels)});
  options.Set("groups", groups);
  const int64_t depth = channels / groups * taps[0] * taps[1];
  const int64_t columns =
      groups == channels && !d.OneIn(3)
          ? 1
          : Columns(d, d.count(x) / channels * groups, depth);
  Ints oihw = {columns * groups, channels / groups, taps[0], taps[1]};
  if (op == kConvTranspose2d) {
    oihw[0] = columns;
    oihw[1] = channels;
    const Ints strides = options.Ints("strides");
    options.Set("outputPadding",
                Ints{d.Draw(0, strides[0] - 1), d.Draw(0, strides[1] - 1)});
  }
  Dims filter;
  for (const char letter : options.String("filterLayout"))
    filter.push_back(oihw[std::string_view("oihw").find(letter)]);
  const ValueId weights =
      MaybeQuantize(d, x)
          ? Bytes(d, filter, options.String("filterLayout").find('o'), depth)
          : Weights(d, {d.type(x), filter}, depth);
  return d.Add(op, {x, weights, d.Optional({d.type(x), {columns * groups}})},
               options);
}

ValueId AnyPool(Draft& d, Op op, ValueId x) {
  Attributes options = AnyOptions(d, op);
  options.Set("layout", LayoutOf(d, x));
  if (!d.OneIn(6)) {
    const Ints taps = AnyWindow(d, options);
    options.Set("windowDimensions", taps);
    MaybePadAsSame(d, x, options.String("layout"), taps, options);
  }
  return d.Add(op, {x}, options);
}

ValueId AnyRecurrent(Draft& d, Op op, ValueId x) {
  Attributes options = AnyOptions(d, op);
  const Dims input = d.shape(x);
  const int64_t depth = d.Now(input.back());
  const int64_t gates = op == kLstm || op == kLstmCell ? 4 : 3;
  const int64_t hidden = std::min<int64_t>(
      33, Columns(d, d.count(x) / depth, gates * (depth + 33)));
  options.Set("hiddenSize", hidden);
  Dims directions;
  if (op == kGru || op == kLstm) {
    options.SetSize("steps", input[0]);
    directions = {options.String("direction") == "both" ? 2 : 1};
  }
  const auto directed = [&](Dims shape) {
    shape.insert(shape.begin(), directions.begin(), directions.end());
    return ValueType{d.type(x), shape};
  };
  std::vector<ValueId> operands = {
      x, Weights(d, directed({gates * hidden, input.back()}), depth),
      d.Leaf(directed({gates * hidden, hidden}),
             {-0.5 / std::sqrt(hidden), 0.5 / std::sqrt(hidden)})};
  for (size_t i = operands.size(); i < InfoOf(op).operands.size(); ++i) {
    const TensorInfo& operand = InfoOf(op).operands[i];
    const ValueType type =
        operand.name.ends_with("State")    ? directed({input.end()[-2], hidden})
        : operand.name == "peepholeWeight" ? directed({3 * hidden})
                                           : directed({gates * hidden});
    operands.push_back(operand.passing == Passing::kOption
                           ? d.Optional(type, {-1, 1})
                           : d.Partner(type));
  }
  return d.Add(op, operands, options);
}

}  // namespace weldnn::test
