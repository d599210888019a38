// Convolutions and pools. WebNN's take images, so a signal runs as an image of
// one row, and a volume as a stack of images.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "base/dim.h"
#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

// How the window moves along one axis. No field exceeds kMaxDimension as read,
// so the arithmetic here cannot overflow.
struct WindowAxis {
  Dim size = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  Dim pad_begin = 0;
  Dim pad_end = 0;

  int64_t span() const { return (kernel - 1) * dilation + 1; }
  Dim count() const {
    return FloorDiv(pad_begin + size + pad_end - span(), stride) + 1;
  }
  // The padding that `count` windows need in all. It may be negative.
  Dim PaddingFor(const Dim& count) const {
    return (count - 1) * stride + span() - size;
  }
  void SharePadding(const Dim& total, bool odd_cell_at_end) {
    pad_begin = odd_cell_at_end ? FloorDiv(total, 2) : CeilDiv(total, 2);
    pad_end = total - pad_begin;
  }
};

constexpr int kAxes = 3;

struct Window {
  std::array<WindowAxis, kAxes> axes;  // Depth, height and width.
  std::string auto_pad;

  bool is_same() const { return auto_pad.starts_with("SAME"); }
  bool is_upper() const { return auto_pad == "SAME_UPPER"; }
  // These two are of the height and the width.
  Ints Both(int64_t WindowAxis::* field) const {
    return {axes[1].*field, axes[2].*field};
  }
  Dims padding() const {
    return {axes[1].pad_begin, axes[1].pad_end, axes[2].pad_begin,
            axes[2].pad_end};
  }
};

int SpatialRank(NodeView& node) { return node.Type(0).rank() - 2; }

// An attribute with `per_axis` values for each spatial axis, as it would be for
// a volume. `neutral` is its default and its least value.
absl::StatusOr<Ints> VolumeList(NodeView& node, std::string_view name,
                                int64_t neutral, int per_axis = 1) {
  const int count = per_axis * SpatialRank(node);
  Ints list = node.Find<Ints>(name).value_or(Ints(count, neutral));
  if (std::ssize(list) != count || std::ranges::min(list) < neutral ||
      std::ranges::max(list) > kMaxDimension) {
    return Invalid(name, " is ", ToString(list), ", but must be ", count,
                   " numbers from ", neutral, " to ", kMaxDimension);
  }
  for (int i = 0; i < per_axis; ++i) {
    list.insert(list.begin() + kAxes * i, kAxes - SpatialRank(node), neutral);
  }
  return list;
}

// The depth, height and width of an input or a filter.
Dims Extents(const Dims& shape) {
  Dims extents(shape.begin() + 2, shape.end());
  extents.insert(extents.begin(), kAxes - extents.size(), 1);
  return extents;
}

// The depth goes into the channels.
Dims ImageShape(const Dims& shape) {
  const Dims extents = Extents(shape);
  return {shape[0], shape[1] * extents[0], extents[1], extents[2]};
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

// A convolution has it from its filter, and a pool from an attribute.
absl::StatusOr<Ints> ReadKernel(NodeView& node, int filter_input) {
  if (!node.Has(filter_input)) {
    WELDNN_RETURN_IF_ERROR(node.Required<Ints>("kernel_shape").status());
    return VolumeList(node, "kernel_shape", 1);
  }
  const Shape filter = node.sizes().Settle(node.Type(filter_input).shape,
                                           "needs a fixed filter");
  if (std::ssize(filter) != node.Type(0).rank()) {
    return Invalid("the filter is ", ToString(filter),
                   ", but must have the rank of the input ",
                   node.Type(0).shape);
  }
  const Ints kernel(filter.begin() + 2, filter.end());
  const Ints stated = node.Find<Ints>("kernel_shape").value_or(kernel);
  if (stated != kernel) {
    return Invalid("kernel_shape is ", ToString(stated), ", but the filter is ",
                   ToString(filter));
  }
  return Extents(filter).numbers();
}

// Leaves the padding that `auto_pad` asks for to the caller.
absl::StatusOr<Window> ReadWindow(NodeView& node, int max_axes,
                                  int filter = 1) {
  if (SpatialRank(node) < 1 || SpatialRank(node) > max_axes) {
    return Unsupported("an input of rank ", node.Type(0).rank());
  }
  WELDNN_ASSIGN_OR_RETURN(Ints kernel, ReadKernel(node, filter));
  WELDNN_ASSIGN_OR_RETURN(Ints strides, VolumeList(node, "strides", 1));
  WELDNN_ASSIGN_OR_RETURN(Ints dilations, VolumeList(node, "dilations", 1));
  WELDNN_ASSIGN_OR_RETURN(Ints pads, VolumeList(node, "pads", 0, 2));
  Window window{.auto_pad = node.String("auto_pad", "NOTSET")};
  if (!window.auto_pad.empty() && window.auto_pad != "NOTSET") {
    if (window.auto_pad != "VALID" && window.auto_pad != "SAME_LOWER" &&
        !window.is_upper()) {
      return Unsupported("auto_pad=", window.auto_pad);
    }
    if (std::ranges::max(pads) > 0) {
      return Invalid("pads cannot be given with auto_pad=", window.auto_pad);
    }
  }
  const Dims sizes = Extents(node.Type(0).shape);
  for (int i = 0; i < kAxes; ++i) {
    window.axes[i] = {sizes[i],     kernel[i], strides[i],
                      dilations[i], pads[i],   pads[kAxes + i]};
  }
  return window;
}

// For as many windows as there are strides in the input.
void PadToSame(WindowAxis& axis, bool upper) {
  const auto share = [&](WindowAxis padded) {
    const Dim total = padded.PaddingFor(CeilDiv(padded.size, padded.stride));
    padded.SharePadding(Max(total, 0), upper);
    return padded;
  };
  const auto begin_at = [&](int64_t size) {
    return share({size, axis.kernel, axis.stride, axis.dilation}).pad_begin;
  };
  axis = share(axis);
  if (axis.size.is_number() || axis.stride == 1) return;
  // Padding that is a number costs no copy. These sizes take the most and the
  // least.
  if (begin_at(1) == begin_at(axis.stride)) axis.pad_begin = begin_at(1);
  // No window reaches what this adds, and the count becomes a plain quotient.
  axis.pad_end = axis.span() - 1 - axis.pad_begin;
}

// For a window that slides over the input.
absl::StatusOr<Window> ReadSlidingWindow(NodeView& node, int max_axes = kAxes,
                                         int filter = 1) {
  WELDNN_ASSIGN_OR_RETURN(Window window, ReadWindow(node, max_axes, filter));
  if (!window.is_same()) return window;
  for (WindowAxis& axis : window.axes) PadToSame(axis, window.is_upper());
  return window;
}

// What convolutions and pools have in common.
Attributes WindowAttributes(const Window& window) {
  Attributes attributes = {{"strides", window.Both(&WindowAxis::stride)},
                           {"dilations", window.Both(&WindowAxis::dilation)}};
  attributes.SetSizes("padding", window.padding());
  return attributes;
}

Operand Convolve(NodeView& node, Op op, Operand image, Attributes attributes) {
  attributes.Set("groups", node.Int("group", 1));
  return node.Apply(op, {image, ImageInput(node, 1), node.OptionalInput(2)},
                    std::move(attributes));
}

// Replaces the axis `index` by two: the place in the window, and the window.
Operand UnfoldAxis(NodeView& node, Operand x, int64_t index,
                   const WindowAxis& axis) {
  const Operand indices =
      node.Add(node.Mul(node.Iota(axis.kernel, 1), axis.dilation),
               node.Mul(node.Iota(axis.count()), axis.stride));
  return node.Gather(node.Pad(x, index, axis.pad_begin, axis.pad_end), indices,
                     index);
}

// Each depth of the result is an image, whose channels span a window's depth.
Outputs VolumeConv(NodeView& node, const Window& window) {
  const Dims& input = node.Type(0).shape;
  const WindowAxis& depth = window.axes[0];
  Operand x = node.Transpose(UnfoldAxis(node, node.Input(0), 2, depth),
                             {0, 3, 1, 2, 4, 5});
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  x = node.Reshape(x, {input[0] * depth.count(), input[1] * depth.kernel,
                       input[3], input[4]});
  x = Convolve(node, Op::kConv2d, x, WindowAttributes(window));
  x = node.Reshape(x, {input[0], depth.count(), node.Type(1).shape[0],
                       window.axes[1].count(), window.axes[2].count()});
  return Output(node, node.Transpose(x, {0, 2, 1, 3, 4}));
}

Outputs Conv(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Window window, ReadSlidingWindow(node));
  if (SpatialRank(node) == kAxes) return VolumeConv(node, window);
  return ImageOutput(node, Convolve(node, Op::kConv2d, ImageInput(node, 0),
                                    WindowAttributes(window)));
}

Outputs ConvTranspose(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Window window, ReadWindow(node, /*max_axes=*/2));
  WELDNN_ASSIGN_OR_RETURN(Ints extra, VolumeList(node, "output_padding", 0));
  WELDNN_ASSIGN_OR_RETURN(Ints sizes, VolumeList(node, "output_shape", 1));
  const bool has_sizes = node.Find<Ints>("output_shape").has_value();
  for (int i = 1; i < kAxes && (has_sizes || window.is_same()); ++i) {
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
  return ImageOutput(node,
                     Convolve(node, Op::kConvTranspose2d, ImageInput(node, 0),
                              std::move(attributes)));
}

// WebNN's own rounding up keeps a window that starts in the far padding, which
// ONNX drops. So this pads until rounding down gives ONNX's windows.
void PadForCeilMode(WindowAxis& axis) {
  WindowAxis padded = axis;
  padded.pad_end =
      Min(axis.pad_end + axis.stride - 1, Max(axis.span(), axis.pad_end) - 1);
  const Dim count = padded.count();
  if (!count.is_number()) {
    axis = padded;
  } else if (count.number() > 0 && count != axis.count()) {
    axis.pad_end = Max(axis.PaddingFor(count) - axis.pad_begin, 0);
  }
}

// A WebNN pool leaves its padding out, also from an average's divisor. To be
// counted, the padding has to become part of the image.
absl::StatusOr<Operand> PoolImage(NodeView& node, Op op, Operand x,
                                  const Window& stated) {
  Window window = stated;
  // SAME has a window for each stride, however it is rounded.
  if (node.Flag("ceil_mode") && !window.is_same()) {
    std::ranges::for_each(window.axes, PadForCeilMode);
    // ONNX's text and its shape inference disagree on this.
    for (int i = 1; i < kAxes && window.auto_pad == "VALID"; ++i) {
      if (!node.sizes().Equal(window.axes[i].count(), stated.axes[i].count(),
                              "cannot round up with auto_pad=VALID")) {
        return Unsupported("ceil_mode with auto_pad=VALID");
      }
    }
  }
  if (op == Op::kAveragePool2d && node.Flag("count_include_pad") &&
      stated.padding() != Dims(4, 0)) {
    Dims before(4, 0);
    Dims after(4, 0);
    for (int i = 1; i < kAxes; ++i) {
      WindowAxis& axis = window.axes[i];
      before[1 + i] = std::exchange(axis.pad_begin, 0);
      after[1 + i] = Min(axis.pad_end, stated.axes[i].pad_end);
      axis.pad_end -= after[1 + i];
    }
    x = node.builder().Pad(x, before, after, {.label = node.label()});
  }
  Attributes attributes = WindowAttributes(window);
  attributes.Set("windowDimensions", window.Both(&WindowAxis::kernel));
  x = node.Apply(op, {x}, std::move(attributes));
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  return x;
}

template <Op op>
Outputs Pool(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Window window, ReadSlidingWindow(node));
  if (op == Op::kMaxPool2d) node.Ignore("storage_order");  // Of the indices.
  WELDNN_ASSIGN_OR_RETURN(Operand x,
                          PoolImage(node, op, ImageInput(node, 0), window));
  if (SpatialRank(node) < kAxes) return ImageOutput(node, x);

  // Each of these pools is separable, so the depth can come second.
  Dims shape = node.Type(0).shape;
  shape[3] = node.TypeOf(x).shape[2];
  shape[4] = node.TypeOf(x).shape[3];
  x = node.Reshape(x, {shape[0], shape[1], shape[2], shape[3] * shape[4]});
  const WindowAxis whole{.size = shape[3] * shape[4]};
  WELDNN_ASSIGN_OR_RETURN(
      x, PoolImage(node, op, x,
                   {{WindowAxis(), window.axes[0], whole}, window.auto_pad}));
  shape[2] = node.TypeOf(x).shape[2];
  return Output(node, node.Reshape(x, shape));
}

Outputs LpPool(NodeView& node) {
  if (const int64_t p = node.Int("p", 2); p != 2) return Unsupported("p=", p);
  return Pool<Op::kL2Pool2d>(node);
}

constexpr Converter kConverters[] = {
    {"AveragePool", 1, 1, Pool<Op::kAveragePool2d>}, {"Conv", 2, 3, Conv},
    {"ConvTranspose", 2, 3, ConvTranspose},          {"LpPool", 1, 1, LpPool},
    {"MaxPool", 1, 1, Pool<Op::kMaxPool2d>},
};

}  // namespace

absl::StatusOr<Operand> Unfold(NodeView& node, Operand x, int filter) {
  WELDNN_ASSIGN_OR_RETURN(const Window window,
                          ReadSlidingWindow(node, /*max_axes=*/2, filter));
  const auto& [depth, height, width] = window.axes;
  Dims shape = ImageShape(node.Type(0).shape);
  x = UnfoldAxis(node, UnfoldAxis(node, node.Reshape(x, shape), 3, width), 2,
                 height);
  shape = {shape[0], shape[1], height.kernel * width.kernel, height.count(),
           width.count()};
  if (SpatialRank(node) == 1) shape.erase(shape.begin() + 3);
  return node.Reshape(node.Transpose(x, {0, 1, 2, 4, 3, 5}), shape);
}

absl::Span<const Converter> WindowConverters() { return kConverters; }

}  // namespace weldnn::onnx
