// Resizing, as weighted gathers along each axis. resample2d has only one of
// ONNX's ways to map coordinates, and no cubic or antialiasing filter.

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/images/resize_axis.h"

namespace weldnn::onnx {
namespace {

// An antialiasing filter takes a gather for each element that it spans.
constexpr int64_t kMaxSqueeze = 1024;

absl::Status CheckOneOf(std::string_view name, std::string_view value,
                        const std::vector<std::string_view>& choices) {
  if (std::ranges::count(choices, value) > 0) return absl::OkStatus();
  return Unsupported(name, "=", value);
}

// Floats hold all whole and half numbers up to this.
constexpr int64_t kMaxExactSize = 1 << 23;
constexpr std::string_view kFloatRange = "scales in float32";

// How often the result has each element of an axis, if that is all it does.
std::optional<int64_t> Copies(const Scaling& axis, const Sampling& sampling) {
  constexpr int64_t kMaxCopies = 1024;
  const std::optional<Dim> ratio =
      DivideExactly(axis.numerator, axis.denominator);
  if (!ratio || !ratio->is_number() || axis.start != 0 || axis.end != 1)
    return std::nullopt;
  const int64_t copies = ratio->number();
  if (copies < 1 || copies > kMaxCopies ||
      (copies > 1 && sampling.aligns_corners()))
    return std::nullopt;
  // The other mappings treat all elements alike, so the middle of three tells.
  const Scaling probe{.old_size = 3, .size = 3 * copies, .numerator = copies};
  for (int64_t i = copies; i < 2 * copies; ++i) {
    const double position = Position(i, probe, sampling);
    if ((sampling.mode == "nearest" ? Round(position, sampling.rounding)
                                    : position) != 1)
      return std::nullopt;
  }
  return copies;
}

// `copies` has an entry for each axis.
Operand Repeat(NodeView& node, Operand x, const Ints& copies) {
  Dims shape = node.TypeOf(x).shape;
  if (shape.size() != copies.size()) return x;  // A placeholder.
  Dims spaced;
  Dims filled;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    spaced.push_back(shape[axis]);
    filled.push_back(shape[axis]);
    if (copies[axis] == 1) continue;
    spaced.push_back(1);
    filled.push_back(copies[axis]);
    shape[axis] *= copies[axis];
  }
  return node.Reshape(node.Expand(node.Reshape(x, spaced), filled), shape);
}

// Whether ResampleOpenAxis does as the tables would, in all calls served.
bool CanStayOpen(NodeView& node, const Scaling& axis,
                 const Sampling& sampling) {
  Assumptions& sizes = node.sizes();
  return !sampling.crops() &&
         sizes.AtLeast(axis.size, 1, "needs a result with elements") &&
         (!axis.rounds() ||
          sizes.AtLeast(kMaxExactSize, axis.size, kFloatRange)) &&
         (!sampling.antialias ||
          Hint(axis.old_size) <= kMaxSqueeze * Hint(axis.size));
}

void Settle(NodeView& node, Scaling& axis) {
  for (Dim* dim :
       {&axis.old_size, &axis.size, &axis.numerator, &axis.denominator}) {
    *dim =
        node.sizes().Settle(*dim, "needs fixed sizes for this way of sampling");
  }
}

// Whether the tables of a fixed axis are well defined, and not too large.
absl::Status CheckTables(NodeView& node, const Scaling& axis,
                         const Sampling& sampling) {
  const int64_t old_size = axis.old_size.number();
  const int64_t size = axis.size.number();
  if (size > kMaxTableSize) return Unsupported("a size above ", kMaxTableSize);
  if (sampling.antialias &&
      (old_size > kMaxTableSize || old_size > kMaxSqueeze * size)) {
    return Unsupported("antialiasing from ", old_size, " to ", size);
  }
  const auto taps = static_cast<int64_t>(
      sampling.mode == "nearest" ? 1 : 2 * Reach(axis, sampling));
  return node.Spend(size * (8 + 16 * taps));
}

Outputs Resample(NodeView& node, const Ints& axes,
                 const std::vector<Scaling>& scalings, Sampling sampling) {
  WELDNN_RETURN_IF_ERROR(
      CheckOneOf("mode", sampling.mode, {"nearest", "linear", "cubic"}));
  const DataType type = node.Type(0).data_type;
  if (node.Bound(0).is_empty()) {
    Dims shape = node.Type(0).shape;
    for (size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = scalings[i].size;
    return Output(Binding::Empty({type, node.sizes().Extents(shape)}));
  }
  Operand x = node.Input(0);
  WELDNN_RETURN_IF_ERROR(node.status());
  const bool rounds = sampling.mode != "nearest" && !IsFloat(type);
  if (rounds && BitWidth(type) > 16) return Unsupported("interpolating ", type);
  if (rounds) x = node.Cast(x, DataType::kFloat32);
  std::vector<Operand> outside;
  Ints copies(node.Type(0).rank(), 1);
  for (size_t i = 0; i < axes.size(); ++i) {
    Scaling scaling = scalings[i];
    // ONNX does not say how these opsets round. This is ONNX Runtime's way.
    if (node.opset() < 11)
      sampling.rounding = scaling.ratio() < 1 ? "ceil" : "floor";
    WELDNN_RETURN_IF_ERROR(ValueType(type, {scaling.size}).CheckLimits());
    if (!scaling.is_fixed()) {
      if (const std::optional<int64_t> count = Copies(scaling, sampling)) {
        copies[axes[i]] = *count;
        continue;
      }
      if (CanStayOpen(node, scaling, sampling)) {
        x = ResampleOpenAxis(node, x, axes[i], scaling, sampling);
        continue;
      }
      Settle(node, scaling);
      WELDNN_RETURN_IF_ERROR(ValueType(type, {scaling.size}).CheckLimits());
    }
    WELDNN_RETURN_IF_ERROR(CheckTables(node, scaling, sampling));
    x = ResampleFixedAxis(node, x, axes[i], scaling, sampling, outside);
  }
  x = Repeat(node, x, copies);
  for (Operand mask : outside) x = node.Where(mask, sampling.extrapolation, x);
  if (rounds) x = node.Cast(node.Apply(Op::kRoundEven, {x}), type);
  return Output(node, x);
}

absl::StatusOr<std::vector<double>> KnownFloats(NodeView& node, int input) {
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, node.KnownList(input));
  std::vector<double> values;
  for (int64_t i = 0; i < tensor.type.element_count(); ++i) {
    values.push_back(tensor.Get(i).As<double>());
  }
  return values;
}

absl::Status CheckCount(size_t values, const Ints& axes) {
  if (values == axes.size()) return absl::OkStatus();
  return Invalid("there are ", values, " scales or sizes, but ", axes.size(),
                 " axes");
}

// ONNX multiplies in float32, where 10 * 0.7 is 7. A formula does the same if
// the scale stands for a simple fraction, and is not so far below it that a
// whole product may be missed. Otherwise it has to round as float32 does.
std::optional<Scaling> OpenScaling(NodeView& node, const Dim& old_size,
                                   double scale) {
  constexpr int64_t kMaxDenominator = 1024;
  constexpr int kDigits = std::numeric_limits<float>::digits;
  if (!(scale >= 0x1p-20 && scale <= 0x1p20)) return std::nullopt;
  Assumptions& sizes = node.sizes();
  for (int64_t q = 1; q <= kMaxDenominator; ++q) {
    const int64_t p = std::llround(scale * static_cast<double>(q));
    const double fraction = static_cast<double>(p) / static_cast<double>(q);
    if (static_cast<float>(fraction) != scale ||
        scale < fraction * (1 - 0x1p-25))
      continue;
    if (q > 1 && !sizes.AtLeast(kMaxExactSize / p, old_size, kFloatRange))
      return std::nullopt;
    return Scaling{old_size, FloorDiv(old_size * p, q), p, q, scale};
  }
  const int shift = kDigits - 1 - std::ilogb(scale);
  const int64_t p = std::llround(std::ldexp(scale, shift));
  const int64_t q = int64_t{1} << shift;
  const Dim product = old_size * p;
  // The unit in the last place stays the same up to the next power of two.
  const auto low = static_cast<int64_t>(
      std::bit_floor(static_cast<uint64_t>(Hint(product))));
  if (!sizes.AtLeast(old_size, CeilDiv(low, p), kFloatRange) ||
      !sizes.AtLeast((2 * low - 1) / p, old_size, kFloatRange)) {
    return std::nullopt;
  }
  return Scaling{old_size, FloorDiv(product + (low >> kDigits), q), p, q,
                 scale};
}

Scaling ByScale(NodeView& node, const Dim& old_size, double scale) {
  if (!old_size.is_number()) {
    if (std::optional<Scaling> open = OpenScaling(node, old_size, scale))
      return *std::move(open);
  }
  const int64_t fixed = node.sizes().Settle(old_size, kFloatRange);
  const Number size =
      std::floor(static_cast<float>(static_cast<double>(fixed) * scale));
  return {.old_size = fixed,
          .size = size.CastTo(DataType::kInt64).As<int64_t>(),
          .scale = scale};
}

absl::StatusOr<std::vector<Scaling>> ByScales(
    NodeView& node, const Ints& axes, const std::vector<double>& scales) {
  WELDNN_RETURN_IF_ERROR(CheckCount(scales.size(), axes));
  std::vector<Scaling> scalings;
  for (size_t i = 0; i < axes.size(); ++i)
    scalings.push_back(ByScale(node, node.Type(0).shape[axes[i]], scales[i]));
  return scalings;
}

absl::StatusOr<std::vector<Scaling>> BySizes(NodeView& node, const Ints& axes) {
  WELDNN_ASSIGN_OR_RETURN(const Dims sizes, node.KnownSizes(3));
  WELDNN_RETURN_IF_ERROR(CheckCount(sizes.size(), axes));
  std::vector<Scaling> scalings;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim& old_size = node.Type(0).shape[axes[i]];
    // The batch and the channels are rarely resized, but their sizes may come
    // from another tensor.
    if (axes[i] < std::min(2, node.Type(0).rank() - 2) &&
        Hint(old_size) == Hint(sizes[i]) &&
        node.sizes().Equal(old_size, sizes[i], "keeps the size of an axis")) {
      scalings.push_back({old_size, old_size, old_size, old_size});
    } else {
      scalings.push_back({old_size, sizes[i], sizes[i], old_size});
    }
  }
  return scalings;
}

absl::StatusOr<std::vector<double>> UpsampleScales(NodeView& node) {
  if (node.Has(1)) return KnownFloats(node, 1);
  if (node.opset() >= 7) return node.Required<std::vector<double>>("scales");
  return std::vector<double>{1, 1, node.Float("height_scale", 1),
                             node.Float("width_scale", 1)};
}

// Also the Resize of opset 10.
Outputs Upsample(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const auto scales, UpsampleScales(node));
  Sampling sampling{node.String("mode", "nearest")};
  if (node.opset() < 7 && sampling.mode == "bilinear") sampling.mode = "linear";
  const Ints axes = AxisRange(0, node.Type(0).rank());
  WELDNN_ASSIGN_OR_RETURN(auto scalings, ByScales(node, axes, scales));
  return Resample(node, axes, scalings, sampling);
}

absl::StatusOr<Sampling> ReadSampling(NodeView& node) {
  Sampling sampling{node.String("mode", "nearest"),
                    node.String("coordinate_transformation_mode", "half_pixel"),
                    node.String("nearest_mode", "round_prefer_floor"),
                    node.Flag("antialias"),
                    node.Flag("exclude_outside"),
                    node.Float("cubic_coeff_a", -0.75),
                    node.Float("extrapolation_value", 0)};
  WELDNN_RETURN_IF_ERROR(CheckOneOf(
      "coordinate_transformation_mode", sampling.coordinates,
      {"align_corners", "asymmetric", "half_pixel", "half_pixel_symmetric",
       "pytorch_half_pixel", "tf_crop_and_resize", "tf_half_pixel_for_nn"}));
  WELDNN_RETURN_IF_ERROR(
      CheckOneOf("nearest_mode", sampling.rounding,
                 {"floor", "ceil", "round_prefer_floor", "round_prefer_ceil"}));
  return sampling;
}

// Gives all axes the least or the greatest of their scales.
void KeepAspectRatio(NodeView& node, std::vector<Scaling>& scalings,
                     bool least) {
  if (scalings.empty()) return;
  for (Scaling& axis : scalings) {
    // So that no product overflows.
    if (axis.numerator.is_number())
      axis.numerator = Min(Max(axis.numerator, 0), kMaxDimension);
  }
  Scaling best = scalings.front();
  for (const Scaling& axis : scalings) {
    const Dim gain =
        axis.numerator * best.denominator - best.numerator * axis.denominator;
    if (!node.sizes().AtLeast(least ? gain : -gain, 0,
                              "keeps the aspect ratio"))
      best = axis;
  }
  for (Scaling& axis : scalings) {
    axis.numerator = best.numerator;
    axis.denominator = best.denominator;
    axis.size =
        axis.old_size == best.denominator
            ? best.numerator
            : FloorDiv(2 * axis.old_size * best.numerator + best.denominator,
                       2 * best.denominator);
  }
}

absl::Status ReadRegion(NodeView& node, std::vector<Scaling>& scalings) {
  if (!node.Has(1)) return Invalid("roi is missing");
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, {2 * std::ssize(scalings)}));
  WELDNN_ASSIGN_OR_RETURN(const std::vector<double> region,
                          KnownFloats(node, 1));
  for (size_t i = 0; i < scalings.size(); ++i) {
    scalings[i].start = region[i];
    scalings[i].end = region[scalings.size() + i];
  }
  return absl::OkStatus();
}

Outputs Resize(NodeView& node) {
  if (node.opset() < 11) return Upsample(node);
  WELDNN_ASSIGN_OR_RETURN(const Sampling sampling, ReadSampling(node));
  const std::string policy = node.String("keep_aspect_ratio_policy", "stretch");
  WELDNN_RETURN_IF_ERROR(CheckOneOf("keep_aspect_ratio_policy", policy,
                                    {"stretch", "not_larger", "not_smaller"}));
  const int rank = node.Type(0).rank();
  WELDNN_ASSIGN_OR_RETURN(
      Ints axes,
      ResolveAxes(node.Find<Ints>("axes").value_or(AxisRange(0, rank)), rank));
  const auto given = [&](int input) {
    return node.Has(input) && !node.Bound(input).is_empty();
  };
  const bool are_sizes = given(3);
  if (given(2) == are_sizes) {
    return Invalid("either scales or sizes must be given");
  }
  std::vector<Scaling> scalings;
  if (are_sizes) {
    WELDNN_ASSIGN_OR_RETURN(scalings, BySizes(node, axes));
    if (policy != "stretch")
      KeepAspectRatio(node, scalings, policy == "not_larger");
  } else {
    WELDNN_ASSIGN_OR_RETURN(const auto scales, KnownFloats(node, 2));
    WELDNN_ASSIGN_OR_RETURN(scalings, ByScales(node, axes, scales));
  }
  if (sampling.crops()) {
    // ONNX's text and its reference implementation disagree on the size.
    if (!are_sizes) return Unsupported("tf_crop_and_resize with scales");
    WELDNN_RETURN_IF_ERROR(ReadRegion(node, scalings));
  }
  return Resample(node, axes, scalings, sampling);
}

constexpr Converter kConverters[] = {
    {"Resize", 1, 4, Resize},
    {"Upsample", 1, 2, Upsample},
};

}  // namespace

absl::Span<const Converter> ResizeConverters() { return kConverters; }

}  // namespace weldnn::onnx
