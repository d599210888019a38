#include "formats/onnx/converters/images/window.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace weldnn::onnx {
namespace {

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

}  // namespace

absl::StatusOr<Ints> AxisList(NodeView& node, std::string_view name,
                              size_t count, int64_t neutral) {
  Ints list = node.Find<Ints>(name).value_or(Ints(count, neutral));
  const auto fits = [&](int64_t x) {
    return x >= neutral && x <= kMaxDimension;
  };
  if (list.size() == count && std::ranges::all_of(list, fits)) return list;
  return Invalid(name, " is ", ToString(list), ", but must be ", count,
                 " numbers from ", neutral, " to ", kMaxDimension);
}

absl::StatusOr<Ints> VolumeList(NodeView& node, std::string_view name,
                                int64_t neutral, int per_axis) {
  const int count = per_axis * SpatialRank(node);
  WELDNN_ASSIGN_OR_RETURN(Ints list, AxisList(node, name, count, neutral));
  for (int i = 0; i < per_axis; ++i) {
    list.insert(list.begin() + kAxes * i, kAxes - SpatialRank(node), neutral);
  }
  return list;
}

Dims Extents(const Dims& shape) {
  Dims extents(shape.begin() + 2, shape.end());
  extents.insert(extents.begin(), kAxes - extents.size(), 1);
  return extents;
}

absl::StatusOr<Window> ReadWindow(NodeView& node, int filter) {
  if (SpatialRank(node) < 1 || SpatialRank(node) > kAxes) {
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

absl::StatusOr<Window> ReadSlidingWindow(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Window window, ReadWindow(node));
  if (!window.is_same()) return window;
  for (WindowAxis& axis : window.axes) PadToSame(axis, window.is_upper());
  return window;
}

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

Attributes WindowAttributes(const Window& window) {
  Attributes attributes = {{"strides", window.Both(&WindowAxis::stride)},
                           {"dilations", window.Both(&WindowAxis::dilation)}};
  attributes.SetSizes("padding", window.padding());
  return attributes;
}

Operand UnfoldAxis(NodeView& node, Operand x, int64_t index,
                   const WindowAxis& axis, Number padding) {
  const Operand indices =
      node.Add(node.Mul(node.Iota(axis.kernel, 1), axis.dilation),
               node.Mul(node.Iota(axis.count()), axis.stride));
  return node.Gather(node.Pad(x, index, axis.pad_begin, axis.pad_end, padding),
                     indices, index);
}

Operand FoldAxis(NodeView& node, Operand x, const WindowAxis& axis,
                 const Dim& count) {
  const Dims shape = node.TypeOf(x).shape;
  if (shape.size() != 4) return x;  // A placeholder.
  const Operand place =
      node.Add(node.Iota(axis.size), node.Size(axis.pad_begin));
  // Without dilation, only every stride-th tap can reach a place.
  Operand tap = node.Iota(axis.kernel, 1);
  if (axis.dilation == 1) {
    const Operand phase =
        node.Sub(place, node.Mul(node.Div(place, axis.stride), axis.stride));
    tap = node.Add(
        phase,
        node.Mul(node.Iota(CeilDiv(axis.kernel, axis.stride), 1), axis.stride));
  }
  const Operand start = node.Sub(place, node.Mul(tap, axis.dilation));
  const Operand window = node.Binary(
      Op::kMin, node.Div(node.Binary(Op::kMax, start, 0), axis.stride),
      node.Size(count - 1));
  const Operand meets = node.Binary(
      Op::kLogicalAnd, node.Equal(node.Mul(window, axis.stride), start),
      node.Less(tap, axis.kernel));
  const Operand terms =
      node.Gather(node.Reshape(x, {shape[0], axis.kernel * count, shape[3]}),
                  node.Add(node.Mul(tap, node.Size(count)), window), 1);
  Dims mask = node.TypeOf(meets).shape;
  mask.push_back(1);
  return node.Reduce(Op::kReduceSum,
                     node.Where(node.Reshape(meets, mask), terms, 0), {1},
                     /*keep=*/false);
}

}  // namespace weldnn::onnx
