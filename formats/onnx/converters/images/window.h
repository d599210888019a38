// The windows of convolutions and pools, as their attributes give them.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_WINDOW_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_WINDOW_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/dim.h"
#include "formats/onnx/converters/node_view.h"

namespace weldnn::onnx {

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

inline constexpr int kAxes = 3;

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

inline int SpatialRank(NodeView& node) { return node.Type(0).rank() - 2; }

// An attribute of `count` values. `neutral` is their default and their least.
absl::StatusOr<Ints> AxisList(NodeView& node, std::string_view name,
                              size_t count, int64_t neutral);
// One with `per_axis` values for each spatial axis, as it would be for a
// volume.
absl::StatusOr<Ints> VolumeList(NodeView& node, std::string_view name,
                                int64_t neutral, int per_axis = 1);

// The depth, height and width of an input or a filter.
Dims Extents(const Dims& shape);

// Leaves the padding that `auto_pad` asks for to the caller.
// Without the input `filter`, the attribute kernel_shape has its size.
absl::StatusOr<Window> ReadWindow(NodeView& node, int filter = 1);
// For a window that slides over the input.
absl::StatusOr<Window> ReadSlidingWindow(NodeView& node);

// WebNN's own rounding up keeps a window that starts in the far padding, which
// ONNX drops. So this pads until rounding down gives ONNX's windows.
void PadForCeilMode(WindowAxis& axis);

// What WebNN's convolutions and pools have in common.
Attributes WindowAttributes(const Window& window);

// Replaces the axis `index` by two: the place in the window, and the window.
Operand UnfoldAxis(NodeView& node, Operand x, int64_t index,
                   const WindowAxis& axis, Number padding = 0);
// Its transpose: from [outer, kernel, `count` windows, inner] to
// [outer, size, inner], with the sum of what meets in each place.
Operand FoldAxis(NodeView& node, Operand x, const WindowAxis& axis,
                 const Dim& count);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_WINDOW_H_
