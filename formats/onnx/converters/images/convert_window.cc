// Convolutions and pools. WebNN's take images, so a signal runs as an image of
// one row, and a volume as a stack of images.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/dim.h"
#include "formats/onnx/converters/activations.h"
#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/images/volumes.h"
#include "formats/onnx/converters/images/window.h"
#include "ops/pooling.h"

namespace weldnn::onnx {
namespace {

Dims ImageShape(const Dims& shape) {
  const Dims extents = Extents(shape);
  return {shape[0], shape[1], extents[1], extents[2]};
}

Operand ImageInput(NodeView& node, int input) {
  return node.InputAs(input, ImageShape(node.Type(input).shape));
}

Outputs ImageOutput(NodeView& node, Operand image) {
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  Dims shape = node.TypeOf(image).shape;
  if (SpatialRank(node) == 1) shape.erase(shape.begin() + 2);
  return Output(node, node.Reshape(image, shape));
}

Operand Convolve(NodeView& node, Op op, Operand image, Attributes attributes) {
  attributes.Set("groups", node.Int("group", 1));
  return node.Apply(op, {image, ImageInput(node, 1), node.OptionalInput(2)},
                    std::move(attributes));
}

Outputs Conv(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Window window, ReadSlidingWindow(node));
  if (SpatialRank(node) == kAxes) return VolumeConv(node, window);
  return ImageOutput(node, Convolve(node, Op::kConv2d, ImageInput(node, 0),
                                    WindowAttributes(window)));
}

Outputs ConvTranspose(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Window window, ReadWindow(node));
  WELDNN_ASSIGN_OR_RETURN(Ints extra, VolumeList(node, "output_padding", 0));
  WELDNN_ASSIGN_OR_RETURN(Ints sizes, VolumeList(node, "output_shape", 1));
  const bool has_sizes = node.Find<Ints>("output_shape").has_value();
  for (int i = kAxes - SpatialRank(node);
       i < kAxes && (has_sizes || window.is_same()); ++i) {
    WindowAxis& axis = window.axes[i];
    const Dim wanted = has_sizes ? sizes[i] : axis.size * axis.stride;
    const int64_t total = node.sizes().Settle(
        (axis.size - 1) * axis.stride + axis.span() + extra[i] - wanted,
        "has a fixed output_shape");
    // ONNX's text and its implementations disagree on these two.
    if (total < 0 && window.is_same()) {
      return Unsupported("auto_pad with a kernel smaller than the stride");
    }
    if (total % 2 == 1 && !window.is_same() && node.opset() < 11) {
      return Unsupported("an output_shape with uneven padding before opset 11");
    }
    axis.SharePadding(std::max<int64_t>(total, 0), window.is_upper());
    extra[i] -= std::min<int64_t>(total, 0);
  }
  Attributes attributes = WindowAttributes(window);
  attributes.Set("outputPadding", Ints{extra[1], extra[2]});
  if (SpatialRank(node) == kAxes)
    return VolumeConvTranspose(node, window.axes[0], extra[0],
                               std::move(attributes));
  return ImageOutput(node,
                     Convolve(node, Op::kConvTranspose2d, ImageInput(node, 0),
                              std::move(attributes)));
}

// With the padding that `ceil_mode` comes to. SAME has a window for each
// stride, however it is rounded.
Window Rounded(NodeView& node, Window window) {
  if (node.Flag("ceil_mode") && !window.is_same())
    std::ranges::for_each(window.axes, PadForCeilMode);
  return window;
}

// A WebNN pool leaves its padding out, also from an average's divisor. To be
// counted, the padding has to become part of the image. Those of a volume are
// channel-last.
absl::StatusOr<Operand> PoolImage(NodeView& node, Op op, Operand x,
                                  const Window& stated) {
  const int first_axis = SpatialRank(node) == kAxes ? 0 : 1;
  Window window = Rounded(node, stated);
  // ONNX's text and its shape inference disagree on this.
  const bool is_doubtful = node.Flag("ceil_mode") && window.auto_pad == "VALID";
  for (int i = 1; i < kAxes && is_doubtful; ++i) {
    if (!node.sizes().Equal(window.axes[i].count(), stated.axes[i].count(),
                            "cannot round up with auto_pad=VALID")) {
      return Unsupported("ceil_mode with auto_pad=VALID");
    }
  }
  // ONNX Runtime's own also counts the padding that `ceil_mode` adds.
  const Window counted =
      node.op() == "com.microsoft.QLinearAveragePool" ? window : stated;
  if (op == Op::kAveragePool2d && node.Flag("count_include_pad") &&
      counted.padding() != Dims(4, 0)) {
    Dims before(4, 0);
    Dims after(4, 0);
    for (int i = 1; i < kAxes; ++i) {
      WindowAxis& axis = window.axes[i];
      before[first_axis + i] = std::exchange(axis.pad_begin, 0);
      after[first_axis + i] = Min(axis.pad_end, counted.axes[i].pad_end);
      axis.pad_end -= after[first_axis + i];
    }
    x = node.builder().Pad(x, before, after, {.label = node.label()});
  }
  Attributes attributes = WindowAttributes(window);
  attributes.Set("windowDimensions", window.Both(&WindowAxis::kernel));
  if (SpatialRank(node) == kAxes) attributes.Set("layout", std::string("nhwc"));
  if (op == Op::kMaxPool2d &&
      (MayBeAllPadding(attributes, 0, window.axes[1].size) ||
       MayBeAllPadding(attributes, 1, window.axes[2].size))) {
    attributes.Set("emptyIsLowest", true);
  }
  x = node.Apply(op, {x}, std::move(attributes));
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  return x;
}

template <Op op>
Outputs Pool(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Window window, ReadSlidingWindow(node));
  if (op == Op::kMaxPool2d && SpatialRank(node) == kAxes &&
      IsSmall(Rounded(node, window)))
    return Output(node, MaxOfSlices(node, window));
  if (SpatialRank(node) < kAxes) {
    WELDNN_ASSIGN_OR_RETURN(const Operand y,
                            PoolImage(node, op, ImageInput(node, 0), window));
    return ImageOutput(node, y);
  }
  // Each of these pools is separable, so the depth can come second.
  const Dims& input = node.Type(0).shape;
  Operand x = node.Reshape(ChannelsLast(node, node.Input(0)),
                           {input[0] * input[2], input[3], input[4], input[1]});
  WELDNN_ASSIGN_OR_RETURN(x, PoolImage(node, op, x, window));
  const Dims image = node.TypeOf(x).shape;
  const WindowAxis whole{.size = image[1] * image[2]};
  x = node.Reshape(x, {input[0], input[2], whole.size, input[1]});
  WELDNN_ASSIGN_OR_RETURN(
      x, PoolImage(node, op, x,
                   {{WindowAxis(), window.axes[0], whole}, window.auto_pad}));
  x = node.Reshape(
      x, {input[0], node.TypeOf(x).shape[1], image[1], image[2], input[1]});
  return Output(node, ChannelsFirst(node, x));
}

// Reduces each window of what `terms(unfold, shape of the windows)` gives.
// `unfold(x, padding)` lays one of the input's shape out as [planes, kernel,
// windows, kernel, windows, kernel, windows].
template <typename Terms>
absl::StatusOr<Operand> ReduceWindows(NodeView& node, Op op, Terms terms) {
  WELDNN_ASSIGN_OR_RETURN(const Window stated, ReadSlidingWindow(node));
  const Window window = Rounded(node, stated);
  const auto& [depth, height, width] = window.axes;
  Dims shape = node.Type(0).shape;
  const Dim planes = shape[0] * shape[1];
  const auto unfold = [&](Operand x, Number padding) {
    x = node.Reshape(x, {planes, depth.size, height.size, width.size});
    for (int i = kAxes; i > 0; --i)
      x = UnfoldAxis(node, x, i, window.axes[i - 1], padding);
    return x;
  };
  const Operand all = terms(unfold, Dims{planes, 1, depth.count(), 1,
                                         height.count(), 1, width.count()});
  for (int back = 1; back <= SpatialRank(node); ++back)
    shape.end()[-back] = window.axes.end()[-back].count();
  return node.Reshape(node.Reduce(op, all, {1, 3, 5}), shape);
}

Outputs LpPool(NodeView& node) {
  const int64_t p = node.Int("p", 2);
  if (p == 2) return Pool<Op::kL2Pool2d>(node);
  if (p < 1) return Invalid("p is ", p, ", but must be at least 1");
  const Operand powers =
      node.Binary(Op::kPow, node.Apply(Op::kAbs, {node.Input(0)}), p);
  WELDNN_ASSIGN_OR_RETURN(
      const Operand sum,
      ReduceWindows(node, Op::kReduceSum, [&](auto unfold, const Dims&) {
        return unfold(powers, 0);
      }));
  return Output(node, node.Binary(Op::kPow, sum, 1 / static_cast<double>(p)));
}

// Of an index into the input, the one that it has with its spatial axes in
// the opposite order.
Operand ColumnMajor(NodeView& node, Operand index) {
  const Dims& shape = node.Type(0).shape;
  Operand within = node.Size(0);
  Dim pixels = 1;
  for (size_t axis = shape.size() - 1; axis >= 2; --axis) {
    const Operand size = node.Size(shape[axis]);
    const Operand rest = node.Div(index, size);
    within =
        node.Add(node.Mul(within, size), node.Sub(index, node.Mul(rest, size)));
    index = rest;
    pixels *= shape[axis];
  }
  return node.Add(node.Mul(index, node.Size(pixels)), within);
}

// The second output has the index of each window's first maximum.
Outputs MaxPool(NodeView& node) {
  const bool is_column_major = node.Flag("storage_order");
  WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> outputs,
                          Pool<Op::kMaxPool2d>(node));
  if (!node.Wants(1)) return outputs;
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const auto candidates = [&](auto unfold, const Dims& windows) {
    const Operand x = unfold(node.Input(0), 0);
    Operand is_best = node.Equal(x, node.Reshape(*outputs[0].operand, windows));
    if (IsFloat(node.Type(0).data_type))
      is_best =
          node.Binary(Op::kLogicalOr, is_best, node.Apply(Op::kIsNaN, {x}));
    const Operand indices = node.Range(0, node.Type(0).element_count());
    return node.Where(is_best, unfold(indices, INT64_MAX), INT64_MAX);
  };
  WELDNN_ASSIGN_OR_RETURN(const Operand index,
                          ReduceWindows(node, Op::kReduceMin, candidates));
  outputs.push_back(Binding::Of(
      node.builder(), is_column_major ? ColumnMajor(node, index) : index));
  return outputs;
}

// A depthwise conv of a signal that goes on from where the last call ended.
Outputs CausalConvWithState(NodeView& node) {
  const auto [type, input] = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(const Dims filter, node.ShapeOf(1, 3, 3));
  if (input.size() != 3) return Invalid("the input must have rank 3");
  const int64_t channels =
      node.sizes().Settle(input[1], "needs fixed channels");
  const int64_t taps = node.sizes().Settle(filter[2], "needs a fixed filter");
  const int64_t dilation = node.Int("dilation", 1);
  if (dilation < 1 || dilation > kMaxDimension)
    return Invalid("dilation must be from 1 to ", kMaxDimension);
  const std::string activation = node.String("activation", "none");
  if (activation != "none" && activation != "silu" && activation != "swish")
    return Unsupported("activation=", activation);
  const int64_t history = (taps - 1) * dilation;
  const ValueType state = {type, {input[0], channels, history}};
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(3, state.shape));
  const auto past = [&] {
    return node.Has(3) ? node.Input(3) : node.Full(state, 0);
  };
  WELDNN_ASSIGN_OR_RETURN(Binding present,
                          Binding::Empty({type, {input[0], channels, 0}}));
  if (input[2] == 0) {
    if (history > 0) present = Binding::Of(node.builder(), past());
    return std::vector{node.Bound(0), present};
  }
  Operand x = node.Input(0);
  if (history > 0) {
    x = node.Concat({past(), x}, 2);
    present = Binding::Of(node.builder(), node.Slice(x, 2, input[2], history));
  }
  x = node.Apply(Op::kConv2d,
                 {node.Reshape(x, {input[0], channels, 1, history + input[2]}),
                  ImageInput(node, 1), node.OptionalInput(2)},
                 {{"groups", channels}, {"dilations", Ints{1, dilation}}});
  x = node.Reshape(x, input);
  if (activation != "none") x = Swish(node, x, 1);
  return std::vector{Binding::Of(node.builder(), x), present};
}

constexpr Converter kConverters[] = {
    {"AveragePool", 1, 1, Pool<Op::kAveragePool2d>},
    {"CausalConvWithState", 2, 4, CausalConvWithState},
    {"Conv", 2, 3, Conv},
    {"ConvTranspose", 2, 3, ConvTranspose},
    {"LpPool", 1, 1, LpPool},
    {"MaxPool", 1, 1, MaxPool},
};

}  // namespace

absl::Span<const Converter> WindowConverters() { return kConverters; }

}  // namespace weldnn::onnx
