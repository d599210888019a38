// Resizing, as weighted gathers along each axis. resample2d has only one of
// ONNX's ways to map coordinates, and no cubic or antialiasing filter.

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

// An antialiasing filter takes a gather for each element that it spans.
constexpr int64_t kMaxSqueeze = 1024;

// One axis. The scale is a fraction so that given sizes map exactly.
struct Scaling {
  int64_t old_size;
  int64_t size;
  double numerator;
  double denominator = 1;
  // The region of interest, as fractions of the axis.
  double start = 0;
  double end = 1;

  // A scale that is given is a float32, and so is the quotient: 3 / 0.6 must
  // come to 5, not to just below it.
  double Unscaled(double x) const {
    return denominator == 1 ? static_cast<float>(x / numerator)
                            : x * denominator / numerator;
  }
  double last() const { return static_cast<double>(old_size - 1); }
  double exact_size() const {
    return static_cast<double>(old_size) * numerator / denominator;
  }
};

struct Sampling {
  std::string mode;
  std::string coordinates = "asymmetric";
  std::string rounding = "floor";
  bool antialias = false;
  bool exclude_outside = false;
  double cubic = 0;
  double extrapolation = 0;

  bool crops() const { return coordinates == "tf_crop_and_resize"; }
};

absl::Status CheckOneOf(std::string_view name, std::string_view value,
                        const std::vector<std::string_view>& choices) {
  if (std::ranges::count(choices, value) > 0) return absl::OkStatus();
  return Unsupported(name, "=", value);
}

// Where the result's `index` lies in the input. It may be outside.
double Position(int64_t index, const Scaling& axis, const Sampling& sampling) {
  const std::string& mode = sampling.coordinates;
  const auto x = static_cast<double>(index);
  const auto size = static_cast<double>(axis.size);
  if (sampling.crops() || mode == "align_corners") {
    if (axis.size == 1)
      return sampling.crops() ? (axis.start + axis.end) / 2 * axis.last() : 0;
    return axis.start * axis.last() +
           x * (axis.end - axis.start) * axis.last() / (size - 1);
  }
  if (mode == "asymmetric") return axis.Unscaled(x);
  if (mode == "pytorch_half_pixel" && axis.size == 1) return 0;
  // From the middle, with one quotient, so that a whole position stays whole.
  if (mode == "half_pixel_symmetric") {
    return axis.last() / 2 + axis.Unscaled(x - (size - 1) / 2);
  }
  const double center = axis.Unscaled(x + 0.5);
  return mode == "tf_half_pixel_for_nn" ? center : center - 0.5;
}

double Round(double x, const std::string& rounding) {
  if (rounding == "floor") return std::floor(x);
  if (rounding == "ceil") return std::ceil(x);
  return rounding == "round_prefer_floor" ? std::ceil(x - 0.5)
                                          : std::floor(x + 0.5);
}

double Weight(double distance, const Sampling& sampling) {
  const double x = std::abs(distance);
  if (sampling.mode == "linear") return std::max(1 - x, 0.0);
  const double a = sampling.cubic;
  if (x <= 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

// One term of the weighted sum, for every index of the result.
struct Tap {
  std::vector<double> sources;
  std::vector<double> weights;
};

// An antialiasing filter is widened by the inverse of this.
double Squeeze(const Scaling& axis, const Sampling& sampling) {
  return sampling.antialias ? std::min(axis.numerator / axis.denominator, 1.0)
                            : 1;
}

// How many elements a filter reads on either side of a position.
double Reach(const Scaling& axis, const Sampling& sampling) {
  return std::ceil((sampling.mode == "linear" ? 1 : 2) /
                   Squeeze(axis, sampling));
}

std::vector<Tap> Taps(const std::vector<double>& positions, const Scaling& axis,
                      const Sampling& sampling) {
  const auto inside = [&](double x) {
    return std::max(0.0, std::min(x, axis.last()));
  };
  if (sampling.mode == "nearest") {
    Tap tap;
    for (double x : positions)
      tap.sources.push_back(inside(Round(x, sampling.rounding)));
    return {tap};
  }
  const double squeeze = Squeeze(axis, sampling);
  const double reach = Reach(axis, sampling);
  std::vector<Tap> taps(static_cast<size_t>(2 * reach));
  for (double x : positions) {
    double source = std::floor(x) - reach;
    double total = 0;
    for (Tap& tap : taps) {
      source += 1;
      const bool excluded =
          sampling.exclude_outside && inside(source) != source;
      tap.sources.push_back(inside(source));
      tap.weights.push_back(
          excluded ? 0 : Weight((source - x) * squeeze, sampling));
      total += tap.weights.back();
    }
    for (Tap& tap : taps) tap.weights.back() /= total;
  }
  return taps;
}

// Adds to `outside` the masks of what is to be extrapolated.
Operand ResampleAxis(NodeView& node, Operand x, int64_t axis,
                     const Scaling& scaling, const Sampling& sampling,
                     std::vector<Operand>& outside) {
  std::vector<double> positions(scaling.size);
  std::vector<uint8_t> beyond(scaling.size);
  bool moves = scaling.size != scaling.old_size;
  // A region is given in float32, so a position on the edge may just miss it.
  const double slack = scaling.last() * std::numeric_limits<float>::epsilon();
  for (int64_t i = 0; i < scaling.size; ++i) {
    positions[i] = Position(i, scaling, sampling);
    beyond[i] =
        positions[i] < -slack || positions[i] > scaling.last() + slack ? 1 : 0;
    moves = moves || positions[i] != static_cast<double>(i);
  }
  if (!moves) return x;
  GraphBuilder& b = node.builder();
  Shape column(node.Type(0).rank() - axis, 1);
  column.front() = scaling.size;
  if (sampling.crops())
    outside.push_back(b.Constant({DataType::kUint8, column}, beyond));
  Operand sum;
  for (const Tap& tap : Taps(positions, scaling, sampling)) {
    Operand term = node.Gather(
        x, b.Constant({DataType::kInt32, {scaling.size}}, tap.sources), axis);
    if (!tap.weights.empty())
      term =
          node.Mul(term, b.Constant({DataType::kFloat32, column}, tap.weights));
    sum = sum == Operand() ? term : node.Add(sum, term);
  }
  return sum;
}

Outputs Resample(NodeView& node, const Ints& axes,
                 const std::vector<Scaling>& scalings,
                 const Sampling& sampling) {
  WELDNN_RETURN_IF_ERROR(
      CheckOneOf("mode", sampling.mode, {"nearest", "linear", "cubic"}));
  const DataType type = node.Type(0).data_type;
  Operand x = node.Input(0);
  WELDNN_RETURN_IF_ERROR(node.status());
  // Implementations differ in how they round.
  if (sampling.mode != "nearest" && !IsFloat(type))
    return Unsupported("interpolating ", type);
  std::vector<Operand> outside;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Scaling& scaling = scalings[i];
    WELDNN_RETURN_IF_ERROR(CheckLimits({type, {scaling.size}}));
    if (scaling.size > kMaxTableSize) {
      return Unsupported("a size above ", kMaxTableSize);
    }
    if (sampling.antialias && (scaling.old_size > kMaxTableSize ||
                               scaling.old_size > kMaxSqueeze * scaling.size)) {
      return Unsupported("antialiasing from ", scaling.old_size, " to ",
                         scaling.size);
    }
    // ONNX's text and its reference implementation disagree on this.
    if (sampling.coordinates == "align_corners" &&
        std::abs(scaling.exact_size() / static_cast<double>(scaling.size) - 1) >
            1e-6) {
      return Unsupported("align_corners with a size that has to be rounded");
    }
    const auto taps = static_cast<int64_t>(
        sampling.mode == "nearest" ? 1 : 2 * Reach(scaling, sampling));
    WELDNN_RETURN_IF_ERROR(node.Spend(scaling.size * (8 + 16 * taps)));
    x = ResampleAxis(node, x, axes[i], scaling, sampling, outside);
  }
  for (Operand mask : outside) x = node.Where(mask, sampling.extrapolation, x);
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

// `values` are the new sizes of `axes` if `are_sizes`, and else their scales.
absl::StatusOr<std::vector<Scaling>> Scalings(NodeView& node, const Ints& axes,
                                              const std::vector<double>& values,
                                              bool are_sizes) {
  if (values.size() != axes.size()) {
    return Invalid("there are ", values.size(), " scales or sizes, but ",
                   axes.size(), " axes");
  }
  std::vector<Scaling> scalings;
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto old_size = static_cast<double>(node.Type(0).shape[axes[i]]);
    // ONNX multiplies in float32, where 10 * 0.7 is 7.
    const Number size =
        are_sizes ? values[i]
                  : std::floor(static_cast<float>(old_size * values[i]));
    scalings.push_back({node.Type(0).shape[axes[i]],
                        size.CastTo(DataType::kInt64).As<int64_t>(), values[i],
                        are_sizes ? old_size : 1});
  }
  return scalings;
}

// Also the Resize of opset 10, which does not say how to round when shrinking.
Outputs Upsample(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(std::vector<double> scales,
                          node.Has(1)
                              ? KnownFloats(node, 1)
                              : node.Required<std::vector<double>>("scales"));
  const Sampling sampling{node.String("mode", "nearest")};
  if (sampling.mode == "nearest" &&
      std::ranges::any_of(scales, [](double scale) { return scale < 1; })) {
    return Unsupported("a scale below 1 before opset 11");
  }
  const Ints axes = AxisRange(0, node.Type(0).rank());
  WELDNN_ASSIGN_OR_RETURN(auto scalings,
                          Scalings(node, axes, scales, /*are_sizes=*/false));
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
void KeepAspectRatio(std::vector<Scaling>& scalings, bool least) {
  if (scalings.empty()) return;
  const auto [low, high] = std::ranges::minmax(
      scalings, {},
      [](const Scaling& axis) { return axis.numerator / axis.denominator; });
  for (Scaling& axis : scalings) {
    axis.numerator = (least ? low : high).numerator;
    axis.denominator = (least ? low : high).denominator;
    axis.size = Number(std::round(axis.exact_size()))
                    .CastTo(DataType::kInt64)
                    .As<int64_t>();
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
  WELDNN_ASSIGN_OR_RETURN(auto values, KnownFloats(node, are_sizes ? 3 : 2));
  WELDNN_ASSIGN_OR_RETURN(auto scalings,
                          Scalings(node, axes, values, are_sizes));
  if (are_sizes && policy != "stretch")
    KeepAspectRatio(scalings, policy == "not_larger");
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
