// Operators that move, repeat or select elements.

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// `count` indices along one axis, from `first` on.
struct Progression {
  Dim first;
  Dim count;
  int64_t step = 1;
};

std::vector<Progression> Everything(const Dims& shape) {
  std::vector<Progression> ranges;
  for (const Dim& size : shape) ranges.push_back({0, size});
  return ranges;
}

// The first input, cut down to a progression on each axis.
absl::StatusOr<Binding> Select(NodeView& node,
                               const std::vector<Progression>& ranges) {
  Dims shape;
  for (const Progression& range : ranges) shape.push_back(range.count);
  shape = node.sizes().Extents(shape);
  if (std::ranges::count(shape, Dim(0)) > 0) {
    return Binding::Empty({node.Type(0).data_type, shape});
  }
  Dims starts, sizes;
  Ints strides, reversed;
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

// Where a bound of a slice lies on an axis, before it is clamped.
Dim Position(NodeView& node, const Dim& bound, const Dim& size) {
  if (IsAtLeast(bound, kMaxDimension)) return size;
  if (IsAtMost(bound, -kMaxDimension - 1)) return -1;
  return node.sizes().AtLeast(bound, 0, "counts a bound from one end")
             ? bound
             : bound + size;
}

// A small number is meant to be clamped in some calls, and gives a formula that
// follows them. A bound that is computed from sizes is meant to fit, and a
// large number not to, so there a guard keeps the extents as they are
// elsewhere.
bool ClampFollows(const Dim& bound) {
  constexpr int64_t kLarge = 1 << 16;
  return bound.is_number() && bound.number() > -kLarge &&
         bound.number() < kLarge;
}

Progression ClampSlice(NodeView& node, const Dim& start, const Dim& end,
                       int64_t step, const Dim& size) {
  if (size == 0) return {0, 0};
  constexpr std::string_view kReason = "clamps its bounds";
  Assumptions& sizes = node.sizes();
  const auto raise = [&](const Dim& bound, const Dim& at, const Dim& least) {
    if (ClampFollows(bound)) return sizes.Greatest(at, least);
    return sizes.AtLeast(at, least, kReason) ? at : least;
  };
  const auto lower = [&](const Dim& bound, const Dim& at, const Dim& most) {
    if (ClampFollows(bound)) return sizes.Least(at, most);
    if (bound.is_number()) return sizes.AtLeast(at, most, kReason) ? most : at;
    return sizes.AtLeast(most, at, kReason) ? at : most;
  };
  Dim first = Position(node, start, size);
  Dim stop = Position(node, end, size);
  // The clamps that are left out matter only to a slice that is empty anyway.
  first = raise(start, first, 0);
  if (step > 0) {
    stop = lower(end, stop, size);
  } else {
    first = lower(start, first, size - 1);
    stop = raise(end, stop, -1);
  }
  const Dim span = step > 0 ? stop - first : first - stop;
  if (!sizes.AtLeast(span, 1, "keeps some elements, or none")) return {0, 0};
  step = std::clamp(step, -kMaxDimension, kMaxDimension);
  return {first, CeilDiv(span, Dim(std::abs(step))), step};
}

Outputs Slice(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(Dims starts,
                          node.SizeList("starts", 1, /*since=*/10));
  WELDNN_ASSIGN_OR_RETURN(Dims ends, node.SizeList("ends", 2, /*since=*/10));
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
        ClampSlice(node, starts[i], ends[i], steps[i], input.shape[axes[i]]);
  }
  return Output(Select(node, ranges));
}

Outputs SplitInto(NodeView& node, int64_t axis, const Dims& sizes) {
  const Dims& shape = node.Type(0).shape;
  Dim total = 0;
  bool fits = true;
  for (const Dim& size : sizes) {
    total += size;
    fits = fits && node.sizes().DemandAtLeast(
                       size, 0, "needs parts that are not negative");
  }
  if (!fits || !node.sizes().DemandEqual(total, shape[axis],
                                         "needs parts that make up the axis")) {
    return Invalid("cannot split axis ", axis, " of ", shape, " into ", sizes);
  }
  WELDNN_RETURN_IF_ERROR(
      node.Spend(std::ssize(sizes) * int64_t{2 * sizeof(Binding)}));
  std::vector<Progression> ranges = Everything(shape);
  std::vector<Binding> parts;
  Dim first = 0;
  for (const Dim& size : sizes) {
    ranges[axis] = {first, size};
    WELDNN_ASSIGN_OR_RETURN(parts.emplace_back(), Select(node, ranges));
    first += size;
  }
  return parts;
}

// `count` parts of `part` elements, the last of which takes what is left.
Dims EqualParts(const Dim& total, const Dim& part, int64_t count) {
  Dims sizes(count, part);
  if (count > 0) sizes.back() = total - part * (count - 1);
  return sizes;
}

Outputs Split(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(int64_t axis,
                          ResolveAxis(node.Int("axis", 0), input.rank()));
  WELDNN_ASSIGN_OR_RETURN(Dims sizes, node.SizeList("split", 1, /*since=*/13));
  const int64_t count = std::ssize(node.outputs());
  const int64_t asked =
      sizes.empty() ? node.Int("num_outputs", count) : std::ssize(sizes);
  if (asked != count) {
    return Invalid("there are ", asked, " parts, but ", count, " outputs");
  }
  if (sizes.empty()) {
    const Dim& total = input.shape[axis];
    sizes = node.opset() < 18 ? Dims(count, FloorDiv(total, count))
                              : EqualParts(total, CeilDiv(total, count), count);
  }
  return SplitInto(node, axis, sizes);
}

Outputs SplitToSequence(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(int64_t axis,
                          ResolveAxis(node.Int("axis", 0), input.rank()));
  const bool drops_axis = !node.Flag("keepdims", true) && !node.Has(1);
  WELDNN_ASSIGN_OR_RETURN(Dims sizes,
                          node.Has(1) ? node.KnownSizes(1) : Dims{1});
  if (!node.Has(1) || node.Type(1).rank() == 0) {
    constexpr std::string_view kReason = "makes a sequence of a fixed length";
    const int64_t part = node.sizes().Settle(sizes.front(), kReason);
    if (part < 1) return Invalid("split is ", part, ", but must be positive");
    const int64_t count =
        node.sizes().Settle(CeilDiv(input.shape[axis], Dim(part)), kReason);
    if (count > kMaxListLength) return Unsupported("a sequence of ", count);
    sizes = EqualParts(input.shape[axis], part, count);
  }
  WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> parts,
                          SplitInto(node, axis, sizes));
  for (Binding& part : parts) {
    if (!drops_axis) break;
    part.type.shape.erase(part.type.shape.begin() + axis);
    if (part.operand)
      part.operand = node.Reshape(*part.operand, part.type.shape);
  }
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
    const ValueType& type = node.Type(i);
    if (type.rank() != node.Type(0).rank()) {
      return Invalid("the inputs ", node.Type(0).shape, " and ", type.shape,
                     " must have one rank");
    }
    if (type.shape[axis] != 0) parts.push_back(node.Input(i));
  }
  if (parts.empty()) return Output(node.Bound(0));
  return Output(node, node.Concat(parts, axis));
}

Outputs Transpose(NodeView& node) {
  TransposeOptions options{.label = node.label()};
  options.permutation.list = node.Find<Ints>("perm");
  if (const ValueType& input = node.Type(0); node.Bound(0).is_empty()) {
    Dims shape(input.shape.rbegin(), input.shape.rend());
    if (const std::optional<Ints>& order = options.permutation.list) {
      WELDNN_ASSIGN_OR_RETURN(const Ints axes,
                              ResolveAxes(*order, input.rank()));
      shape.clear();
      for (const int64_t axis : axes) shape.push_back(input.shape[axis]);
    }
    return Output(Binding::Empty({input.data_type, shape}));
  }
  return Output(node, node.builder().Transpose(node.Input(0), options));
}

Outputs Expand(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.KnownSizes(1));
  shape = node.sizes().Extents(shape);
  // ONNX broadcasts both ways, and WebNN only toward the new shape.
  if (std::ssize(shape) < input.rank()) {
    shape.insert(shape.begin(), input.rank() - shape.size(), 1);
  }
  const auto aligned = shape.end() - input.rank();
  for (int axis = 0; axis < input.rank(); ++axis) {
    const std::optional<Dim> both =
        node.Broadcast(input.shape[axis], aligned[axis]);
    // The builder refuses the others, but never sees an empty tensor.
    if (!both &&
        (node.Bound(0).is_empty() || std::ranges::count(shape, Dim(0)) > 0))
      return Invalid(input.shape, " does not broadcast with ", shape);
    if (both) aligned[axis] = *both;
  }
  if (shape == input.shape) return Output(node.Bound(0));
  if (std::ranges::count(shape, Dim(0)) > 0) {
    return Output(Binding::Empty({input.data_type, shape}));
  }
  return Output(node, node.Expand(node.Input(0), shape));
}

Outputs Tile(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Dims repeats, node.KnownSizes(1));
  repeats = node.sizes().Extents(repeats);
  ValueType type = node.Type(0);
  if (std::ranges::count(repeats, Dim(0)) > 0 &&
      repeats.size() == type.shape.size()) {
    for (int axis = 0; axis < type.rank(); ++axis)
      type.shape[axis] *= repeats[axis];
    return Output(Binding::Empty(type));
  }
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
  if (node.Has(2) && node.Bound(2).known && !node.Bound(2).is_empty()) {
    WELDNN_ASSIGN_OR_RETURN(options.value, node.KnownScalar(2));
  }
  return options;
}

Outputs Wrap(NodeView& node, Operand x, const Ints& before, const Ints& after) {
  const Dims shape = node.TypeOf(x).shape;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const Dim& size = shape[axis];
    if (!node.sizes().AtLeast(size, std::max(before[axis], after[axis]),
                              "wraps around at most once")) {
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
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(PadOptions options, ReadPadOptions(node));
  WELDNN_ASSIGN_OR_RETURN(Dims pads, node.SizeList("pads", 1, /*since=*/11));
  WELDNN_ASSIGN_OR_RETURN(
      Ints axes, node.Has(3) ? node.KnownInts(3) : AxisRange(0, input.rank()));
  WELDNN_ASSIGN_OR_RETURN(axes, ResolveAxes(axes, input.rank()));
  if (pads.size() != 2 * axes.size()) {
    return Invalid("pads has ", pads.size(), " values, but ", axes.size(),
                   " axes need ", 2 * axes.size());
  }
  // A negative amount crops.
  std::vector<Progression> kept = Everything(input.shape);
  const Dims none(input.rank(), Dim(0));
  const auto crop = [&](const Dim& amount) {
    return node.sizes().AtLeast(amount, 0, "pads, or crops") ? 0 : amount;
  };
  Dims before = none;
  Dims after = none;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t axis = axes[i];
    const Dim& begin = pads[i];
    const Dim& end = pads[axes.size() + i];
    const Dim crop_begin = crop(begin);
    const Dim crop_end = crop(end);
    const Dim left = input.shape[axis] + crop_begin + crop_end;
    if (HasNoValue(left) ||
        !node.sizes().DemandAtLeast(left, 0, "crops no more than there is")) {
      return Invalid("cannot crop more than all of axis ", axis);
    }
    kept[axis] = {-crop_begin, left};
    before[axis] = begin - crop_begin;
    after[axis] = end - crop_end;
  }
  WELDNN_ASSIGN_OR_RETURN(Binding cropped, Select(node, kept));
  if (before == none && after == none) return Output(cropped);
  const bool is_constant = node.String("mode", "constant") == "constant";
  const bool value_comes_late =
      is_constant && node.Has(2) && !node.Bound(2).known;
  if (cropped.is_empty()) {
    ValueType type = cropped.type;
    for (int axis = 0; axis < type.rank(); ++axis)
      type.shape[axis] += before[axis] + after[axis];
    type.shape = node.sizes().Extents(type.shape);
    if (type.element_count() == 0) return Output(Binding::Empty(type));
    if (!is_constant) return Invalid("an empty tensor has no edge to pad with");
    return Output(node, value_comes_late
                            ? node.Expand(node.InputAs(2, {}), type.shape)
                            : node.Full(type, options.value));
  }
  WELDNN_ASSIGN_OR_RETURN(Operand x, cropped.ToOperand(node.builder()));
  if (value_comes_late) {
    const auto pad = [&](Operand y) {
      return node.builder().Pad(y, before, after, options);
    };
    const Operand inside =
        pad(node.Full({DataType::kUint8, cropped.type.shape}, 1));
    return Output(node, node.Where(inside, pad(x), node.InputAs(2, {})));
  }
  if (node.String("mode", "") == "wrap") {
    constexpr std::string_view kReason = "wraps around by fixed amounts";
    const Ints ahead = node.sizes().Settle(before, kReason);
    return Wrap(node, x, ahead, node.sizes().Settle(after, kReason));
  }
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
