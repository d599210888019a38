// Operators that move, repeat or select elements.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

// `count` indices along one axis, from `first` on.
struct Progression {
  int64_t first;
  int64_t count;
  int64_t step = 1;
};

std::vector<Progression> Everything(const Shape& shape) {
  std::vector<Progression> ranges;
  for (int64_t size : shape) ranges.push_back({0, size});
  return ranges;
}

// The first input, cut down to a progression on each axis.
absl::StatusOr<Binding> Select(NodeView& node,
                               const std::vector<Progression>& ranges) {
  Shape shape;
  for (const Progression& range : ranges) shape.push_back(range.count);
  if (std::ranges::count(shape, 0) > 0) {
    return Binding::Empty({node.Type(0).data_type, shape});
  }
  Ints starts, sizes, strides, reversed;
  for (auto [first, count, step] : ranges) {
    if (count == 1) step = 1;
    if (step < 0) {
      reversed.push_back(std::ssize(starts));
      first += (count - 1) * step;
      step = -step;
    }
    starts.push_back(first);
    sizes.push_back((count - 1) * step + 1);
    strides.push_back(step);
  }
  GraphBuilder& b = node.builder();
  Operand x = node.Input(0);
  if (shape != node.Type(0).shape) {
    x = b.Slice(x, starts, sizes, {strides, node.label()});
  }
  if (!reversed.empty()) x = b.Reverse(x, {reversed, node.label()});
  return Binding::Of(b, x);
}

Progression ClampSlice(int64_t start, int64_t end, int64_t step, int64_t size) {
  if (size == 0) return {0, 0};
  if (start < 0) start += size;
  if (end < 0) end += size;
  step = std::clamp(step, -size, size);
  if (step > 0) {
    start = std::clamp<int64_t>(start, 0, size);
    end = std::clamp(end, start, size);
    return {start, CeilDiv(end - start, step), step};
  }
  start = std::clamp<int64_t>(start, 0, size - 1);
  end = std::clamp<int64_t>(end, -1, start);
  return {start, CeilDiv(start - end, -step), step};
}

Outputs Slice(NodeView& node) {
  const TensorType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(Ints starts, node.List("starts", 1, /*since=*/10));
  WELDNN_ASSIGN_OR_RETURN(Ints ends, node.List("ends", 2, /*since=*/10));
  WELDNN_ASSIGN_OR_RETURN(Ints axes, node.List("axes", 3, /*since=*/10));
  WELDNN_ASSIGN_OR_RETURN(Ints steps, node.List("steps", 4, /*since=*/10));
  const size_t count = starts.size();
  if (count == 0 && !node.Has(1)) return Invalid("starts is missing");
  if (axes.empty()) axes = AxisRange(0, std::ssize(starts));
  if (steps.empty()) steps.assign(count, 1);
  if (ends.size() != count || axes.size() != count || steps.size() != count) {
    return Invalid("starts, ends, axes and steps have ", count, ", ",
                   ends.size(), ", ", axes.size(), " and ", steps.size(),
                   " values, but must have equally many");
  }
  WELDNN_ASSIGN_OR_RETURN(axes, ResolveAxes(axes, input.rank()));
  std::vector<Progression> ranges = Everything(input.shape);
  for (size_t i = 0; i < count; ++i) {
    if (steps[i] == 0) return Invalid("a step must not be 0");
    ranges[axes[i]] =
        ClampSlice(starts[i], ends[i], steps[i], input.shape[axes[i]]);
  }
  return Output(Select(node, ranges));
}

Outputs SplitInto(NodeView& node, int64_t axis, const Ints& sizes) {
  const Shape& shape = node.Type(0).shape;
  Checked total = 0;
  for (int64_t size : sizes) total = total + size;
  if (total.value() != shape[axis] ||
      std::ranges::any_of(sizes, [](int64_t size) { return size < 0; })) {
    return Invalid("cannot split axis ", axis, " of ", ToString(shape),
                   " into ", ToString(sizes));
  }
  WELDNN_RETURN_IF_ERROR(
      node.Spend(std::ssize(sizes) * int64_t{2 * sizeof(Binding)}));
  std::vector<Progression> ranges = Everything(shape);
  std::vector<Binding> parts;
  int64_t first = 0;
  for (int64_t size : sizes) {
    ranges[axis] = {first, size};
    WELDNN_ASSIGN_OR_RETURN(parts.emplace_back(), Select(node, ranges));
    first += size;
  }
  return parts;
}

// `count` parts of `part` elements, the last of which takes what is left.
Ints EqualParts(int64_t total, int64_t part, int64_t count) {
  Ints sizes(count, part);
  if (count > 0) sizes.back() = total - part * (count - 1);
  return sizes;
}

Outputs Split(NodeView& node) {
  const TensorType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(int64_t axis,
                          ResolveAxis(node.Int("axis", 0), input.rank()));
  WELDNN_ASSIGN_OR_RETURN(Ints sizes, node.List("split", 1, /*since=*/13));
  const int64_t count = std::ssize(node.outputs());
  const int64_t asked =
      sizes.empty() ? node.Int("num_outputs", count) : std::ssize(sizes);
  if (asked != count) {
    return Invalid("there are ", asked, " parts, but ", count, " outputs");
  }
  if (sizes.empty()) {
    const int64_t total = input.shape[axis];
    sizes = node.opset() < 18 ? Ints(count, total / count)
                              : EqualParts(total, CeilDiv(total, count), count);
  }
  return SplitInto(node, axis, sizes);
}

Outputs SplitToSequence(NodeView& node) {
  const TensorType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(int64_t axis,
                          ResolveAxis(node.Int("axis", 0), input.rank()));
  if (!node.Flag("keepdims", true) && !node.Has(1)) {
    return Unsupported("keepdims=0");
  }
  WELDNN_ASSIGN_OR_RETURN(Ints sizes,
                          node.Has(1) ? node.KnownInts(1) : Ints{1});
  if (!node.Has(1) || node.Type(1).rank() == 0) {
    const int64_t part = sizes.front();
    if (part < 1) return Invalid("split is ", part, ", but must be positive");
    const int64_t count = CeilDiv(input.shape[axis], part);
    if (count > kMaxListLength) return Unsupported("a sequence of ", count);
    sizes = EqualParts(input.shape[axis], part, count);
  }
  WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> parts,
                          SplitInto(node, axis, sizes));
  return Output(Binding{
      .sequence = std::make_shared<std::vector<Binding>>(std::move(parts))});
}

Outputs SequenceAt(NodeView& node) {
  const std::vector<Binding>* sequence = node.Bound(0).sequence.get();
  if (sequence == nullptr) return Invalid("the first input must be a sequence");
  WELDNN_ASSIGN_OR_RETURN(Number position, node.KnownScalar(1));
  const auto index = position.CastTo(DataType::kInt64).As<int64_t>();
  const int64_t size = std::ssize(*sequence);
  WELDNN_RETURN_IF_ERROR(CheckIndex(index, size));
  return Output((*sequence)[index < 0 ? index + size : index]);
}

Outputs Concat(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(int64_t axis, node.Required<int64_t>("axis"));
  WELDNN_ASSIGN_OR_RETURN(axis, ResolveAxis(axis, node.Type(0).rank()));
  std::vector<Operand> parts;
  for (int i = 0; i < node.input_count(); ++i) {
    const TensorType& type = node.Type(i);
    if (type.rank() != node.Type(0).rank()) {
      return Invalid("the inputs ", ToString(node.Type(0).shape), " and ",
                     ToString(type.shape), " must have one rank");
    }
    if (type.shape[axis] > 0) parts.push_back(node.Input(i));
  }
  if (parts.empty()) return Output(node.Bound(0));
  return Output(node, node.Concat(parts, axis));
}

Outputs Transpose(NodeView& node) {
  TransposeOptions options{.label = node.label()};
  options.permutation.list = node.Find<Ints>("perm");
  if (const TensorType& input = node.Type(0); node.Bound(0).is_empty()) {
    Shape shape(input.shape.rbegin(), input.shape.rend());
    if (const std::optional<Ints>& order = options.permutation.list) {
      WELDNN_ASSIGN_OR_RETURN(shape, ResolveAxes(*order, input.rank()));
      for (int64_t& entry : shape) entry = input.shape[entry];
    }
    return Output(Binding::Empty({input.data_type, shape}));
  }
  return Output(node, node.builder().Transpose(node.Input(0), options));
}

Outputs Expand(NodeView& node) {
  const TensorType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(Shape shape, node.KnownInts(1));
  // ONNX broadcasts both ways, and WebNN only toward the new shape.
  if (std::ssize(shape) < input.rank()) {
    shape.insert(shape.begin(), input.rank() - shape.size(), 1);
  }
  const auto aligned = shape.end() - input.rank();
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (aligned[axis] == 1) aligned[axis] = input.shape[axis];
  }
  if (shape == input.shape) return Output(node.Bound(0));
  if (std::ranges::count(shape, 0) > 0) {
    return Output(Binding::Empty({input.data_type, shape}));
  }
  return Output(node,
                node.builder().Expand(node.Input(0), shape, {node.label()}));
}

Outputs Tile(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Ints repeats, node.KnownInts(1));
  return Output(node,
                node.builder().Tile(node.Input(0), repeats, {node.label()}));
}

absl::StatusOr<PadOptions> ReadPadOptions(NodeView& node) {
  PadOptions options{.label = node.label()};
  const std::string mode = node.String("mode", "constant");
  if (mode == "edge") {
    options.mode = PaddingMode::kEdge;
  } else if (mode == "reflect") {
    options.mode = PaddingMode::kReflection;
  } else if (mode != "constant" && mode != "wrap") {
    return Unsupported("mode=", mode);
  }
  if (node.opset() < 11) options.value = node.Float("value", 0);
  if (node.Has(2) && !node.Bound(2).is_empty()) {
    WELDNN_ASSIGN_OR_RETURN(options.value, node.KnownScalar(2));
  }
  return options;
}

Outputs Wrap(NodeView& node, Operand x, const Ints& before, const Ints& after) {
  const Shape shape = node.TypeOf(x).shape;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const int64_t size = shape[axis];
    if (std::max(before[axis], after[axis]) > size) {
      return Unsupported("wrapping around axis ", axis, " more than once");
    }
    std::vector<Operand> parts;
    if (before[axis] > 0) {
      parts.push_back(node.Slice(x, axis, size - before[axis], before[axis]));
    }
    parts.push_back(x);
    if (after[axis] > 0) parts.push_back(node.Slice(x, axis, 0, after[axis]));
    x = node.Concat(parts, axis);
  }
  return Output(node, x);
}

Outputs Pad(NodeView& node) {
  const TensorType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(PadOptions options, ReadPadOptions(node));
  WELDNN_ASSIGN_OR_RETURN(Ints pads, node.List("pads", 1, /*since=*/11));
  WELDNN_ASSIGN_OR_RETURN(
      Ints axes, node.Has(3) ? node.KnownInts(3) : AxisRange(0, input.rank()));
  WELDNN_ASSIGN_OR_RETURN(axes, ResolveAxes(axes, input.rank()));
  if (pads.size() != 2 * axes.size()) {
    return Invalid("pads has ", pads.size(), " values, but ", axes.size(),
                   " axes need ", 2 * axes.size());
  }
  // A negative amount crops.
  std::vector<Progression> kept = Everything(input.shape);
  const Ints none(input.rank(), 0);
  Ints before = none;
  Ints after = none;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t axis = axes[i];
    const int64_t begin = pads[i];
    const int64_t end = pads[axes.size() + i];
    const int64_t crop_begin = std::min<int64_t>(begin, 0);
    const int64_t crop_end = std::min<int64_t>(end, 0);
    const Checked left = Checked(input.shape[axis]) + crop_begin + crop_end;
    if (left.value().value_or(0) < 1) {
      return Unsupported("cropping all of axis ", axis);
    }
    kept[axis] = {-crop_begin, *left.value()};
    before[axis] = begin - crop_begin;
    after[axis] = end - crop_end;
  }
  WELDNN_ASSIGN_OR_RETURN(Binding cropped, Select(node, kept));
  if (before == none && after == none) return Output(cropped);
  WELDNN_ASSIGN_OR_RETURN(Operand x, cropped.ToOperand(node.builder()));
  if (node.String("mode", "") == "wrap") return Wrap(node, x, before, after);
  return Output(node, node.builder().Pad(x, before, after, options));
}

constexpr Converter kConverters[] = {
    {"Concat", 1, kVariadic, Concat, Float16::kKept},
    {"Expand", 2, 2, Expand, Float16::kKept},
    {"Pad", 1, 4, Pad, Float16::kKept},
    {"SequenceAt", 2, 2, SequenceAt},
    {"Slice", 1, 5, Slice, Float16::kKept},
    {"Split", 1, 2, Split, Float16::kKept},
    {"SplitToSequence", 1, 2, SplitToSequence, Float16::kKept},
    {"Tile", 2, 2, Tile, Float16::kKept},
    {"Transpose", 1, 1, Transpose, Float16::kKept},
};

}  // namespace

absl::Span<const Converter> MovementConverters() { return kConverters; }

}  // namespace weldnn::onnx
