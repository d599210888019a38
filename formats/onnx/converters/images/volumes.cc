#include "formats/onnx/converters/images/volumes.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weldnn::onnx {
namespace {

constexpr int64_t kMostSlices = 8;

// What each tap along axis `index` reads of `x`.
std::vector<Operand> Taps(NodeView& node, Operand x, int64_t index,
                          const WindowAxis& axis) {
  x = node.Pad(x, index, axis.pad_begin, axis.pad_end);
  std::vector<Operand> taps;
  taps.reserve(axis.kernel);
  for (int64_t tap = 0; tap < axis.kernel; ++tap)
    taps.push_back(
        node.Slice(x, index, tap * axis.dilation, axis.count(), axis.stride));
  return taps;
}

// `filter` is [outputs, height, width, inputs].
Operand Convolve(NodeView& node, Operand images, Operand filter,
                 const Window& window, bool adds_bias) {
  Attributes attributes = WindowAttributes(window);
  attributes.Set("groups", node.Int("group", 1));
  attributes.Set("inputLayout", std::string("nhwc"));
  attributes.Set("filterLayout", std::string("ohwi"));
  return node.Apply(
      Op::kConv2d,
      {images, filter, adds_bias ? node.OptionalInput(2) : std::nullopt},
      std::move(attributes));
}

bool IsPoint(const WindowAxis& axis) {
  return axis.kernel == 1 && axis.pad_begin == 0 && axis.pad_end == 0;
}

}  // namespace

Operand ChannelsLast(NodeView& node, Operand x) {
  return node.Transpose(x, {0, 2, 3, 4, 1});
}
Operand ChannelsFirst(NodeView& node, Operand x) {
  return node.Transpose(x, {0, 4, 1, 2, 3});
}

Outputs VolumeConv(NodeView& node, const Window& window) {
  const auto& [depth, height, width] = window.axes;
  const Dims& input = node.Type(0).shape;
  const Dims& filter = node.Type(1).shape;
  const Operand x = ChannelsLast(node, node.Input(0));
  const Operand weights = node.Transpose(node.Input(1), {0, 3, 4, 2, 1});
  const Dim images = input[0] * depth.count();
  Operand y;
  if (IsPoint(height) && IsPoint(width) &&
      (depth.kernel > 1 || depth.stride == 1)) {
    // Each depth is one line of an image.
    const Dim pixels = height.count() * width.count();
    const Operand lines =
        node.Reshape(Taps(node, Taps(node, x, 2, height)[0], 3, width)[0],
                     {input[0], input[2], pixels, input[1]});
    y = Convolve(node, lines,
                 node.Reshape(weights, {filter[0], depth.kernel, 1, filter[1]}),
                 {{WindowAxis(), depth, WindowAxis{pixels}}},
                 /*adds_bias=*/true);
  } else if (depth.kernel == 1 ||
             (node.Int("group", 1) > 1 && depth.kernel <= kMostSlices)) {
    // Each tap along the depth is a conv of its own, whose groups stay as they
    // are.
    const std::vector<Operand> taps = Taps(node, x, 1, depth);
    for (int64_t tap = 0; tap < depth.kernel; ++tap) {
      const Operand term = Convolve(
          node, node.Reshape(taps[tap], {images, input[3], input[4], input[1]}),
          node.Reshape(node.Slice(weights, 3, tap, 1),
                       {filter[0], filter[3], filter[4], filter[1]}),
          window, /*adds_bias=*/tap == 0);
      y = tap == 0 ? term : node.Add(y, term);
    }
  } else {
    // The channels of an image span a window's depth, group by group.
    const int64_t groups = std::max<int64_t>(node.Int("group", 1), 1);
    const Operand grouped =
        node.Reshape(UnfoldAxis(node, x, 1, depth),
                     {input[0], depth.kernel, depth.count(), input[3], input[4],
                      groups, FloorDiv(input[1], groups)});
    y = Convolve(
        node,
        node.Reshape(node.Transpose(grouped, {0, 2, 3, 4, 5, 1, 6}),
                     {images, input[3], input[4], depth.kernel * input[1]}),
        node.Reshape(weights, {filter[0], filter[3], filter[4],
                               depth.kernel * filter[1]}),
        window, /*adds_bias=*/true);
  }
  y = node.Reshape(
      y, {input[0], depth.count(), height.count(), width.count(), filter[0]});
  return Output(node, ChannelsFirst(node, y));
}

// Each depth of the input is an image, which gives all of a window's depths as
// channels.
Outputs VolumeConvTranspose(NodeView& node, WindowAxis depth, int64_t extra,
                            Attributes attributes) {
  const Dims& input = node.Type(0).shape;
  const Dims& filter = node.Type(1).shape;
  const Dim count = depth.size;
  const int64_t groups = node.Int("group", 1);
  attributes.Set("groups", groups);
  attributes.Set("inputLayout", std::string("nhwc"));
  const Operand images =
      node.Reshape(ChannelsLast(node, node.Input(0)),
                   {input[0] * count, input[3], input[4], input[1]});
  const Operand weights =
      node.Reshape(node.Transpose(node.Input(1), {0, 2, 1, 3, 4}),
                   {filter[0], depth.kernel * filter[1], filter[3], filter[4]});
  Operand y = node.Apply(Op::kConvTranspose2d, {images, weights, std::nullopt},
                         std::move(attributes));
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const Dims image = node.TypeOf(y).shape;
  const Dim channels = groups * filter[1];
  y = node.Reshape(y, {input[0], count, image[1] * image[2], groups,
                       depth.kernel, filter[1]});
  depth.size = (count - 1) * depth.stride + depth.span() + extra -
               depth.pad_begin - depth.pad_end;
  if (depth.span() == depth.kernel && depth.kernel == depth.stride &&
      depth.pad_begin == 0 && depth.size == count * depth.stride) {
    y = node.Transpose(y, {0, 1, 4, 2, 3, 5});
  } else {
    y = node.Reshape(
        node.Transpose(y, {0, 4, 1, 2, 3, 5}),
        {input[0], depth.kernel, count, image[1] * image[2] * channels});
    y = FoldAxis(node, y, depth, count);
  }
  y = node.Reshape(y, {input[0], depth.size, image[1], image[2], channels});
  if (node.Has(2)) y = node.Add(y, node.InputAs(2, {channels}));
  return Output(node, ChannelsFirst(node, y));
}

bool IsSmall(const Window& window) {
  return std::ranges::all_of(window.axes, [](const WindowAxis& axis) {
    return axis.kernel <= kMostSlices / 2 && axis.pad_begin == 0 &&
           axis.pad_end == 0;
  });
}

// Few taps are taken at once, and more an axis at a time.
Operand MaxOfSlices(NodeView& node, const Window& window) {
  const auto largest = [&](const std::vector<Operand>& all) {
    Operand y = all[0];
    for (size_t i = 1; i < all.size(); ++i)
      y = node.Binary(Op::kMax, y, all[i]);
    return y;
  };
  std::vector<Operand> slices = {node.Input(0)};
  for (int i = 0; i < kAxes; ++i) {
    const WindowAxis& axis = window.axes[i];
    if (std::ssize(slices) * axis.kernel > kMostSlices)
      slices = {largest(slices)};
    for (const Operand x : std::exchange(slices, {})) {
      for (const Operand tap : Taps(node, x, 2 + i, axis))
        slices.push_back(tap);
    }
  }
  return largest(slices);
}

}  // namespace weldnn::onnx
