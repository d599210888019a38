// Nearest-neighbour resizing, as a gather along each axis. resample2d has only
// one of ONNX's ways to map and round coordinates.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

// One axis. The scale is a fraction so that given sizes map exactly.
struct Scaling {
  int64_t size;
  double numerator;
  double denominator = 1;
};

struct Sampling {
  std::string coordinates = "asymmetric";
  std::string rounding = "floor";
};

absl::Status CheckSupported(const Sampling& sampling) {
  const auto& [coordinates, rounding] = sampling;
  if (coordinates != "asymmetric" && coordinates != "half_pixel" &&
      coordinates != "pytorch_half_pixel") {
    return Unsupported("coordinate_transformation_mode=", coordinates);
  }
  if (rounding != "floor" && rounding != "ceil" &&
      rounding != "round_prefer_floor" && rounding != "round_prefer_ceil") {
    return Unsupported("nearest_mode=", rounding);
  }
  return absl::OkStatus();
}

// The index that the result's `index` copies. It may lie outside the input.
double SourceOf(int64_t index, const Scaling& scaling,
                const Sampling& sampling) {
  const auto& [coordinates, rounding] = sampling;
  if (coordinates == "pytorch_half_pixel" && scaling.size == 1) return 0;
  const double half = coordinates == "asymmetric" ? 0 : 0.5;
  const double x = (static_cast<double>(index) + half) * scaling.denominator /
                       scaling.numerator -
                   half;
  if (rounding == "floor") return std::floor(x);
  if (rounding == "ceil") return std::ceil(x);
  return rounding == "round_prefer_floor" ? std::ceil(x - 0.5)
                                          : std::floor(x + 0.5);
}

Outputs Resample(NodeView& node, const Ints& axes,
                 const std::vector<Scaling>& scalings,
                 const Sampling& sampling) {
  if (const std::string mode = node.String("mode", "nearest");
      mode != "nearest") {
    return Unsupported("mode=", mode);
  }
  GraphBuilder& b = node.builder();
  Operand x = node.Input(0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const Scaling& scaling = scalings[i];
    if (scaling.numerator == scaling.denominator) continue;
    const TensorType type{DataType::kInt32, {scaling.size}};
    WELDNN_RETURN_IF_ERROR(CheckLimits(type));
    WELDNN_ASSIGN_OR_RETURN(Tensor table, Tensor::Zeros(type));
    const auto last = static_cast<double>(node.Type(0).shape[axes[i]] - 1);
    for (int64_t index = 0; index < scaling.size; ++index) {
      const double source = SourceOf(index, scaling, sampling);
      table.Set(index, std::max(0.0, std::min(source, last)));
    }
    x = b.Gather(x, b.Constant(table), {axes[i], node.label()});
  }
  return Output(node, x);
}

absl::StatusOr<std::vector<double>> KnownFloats(NodeView& node, int input) {
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, node.Known(input));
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
    scalings.push_back({size.CastTo(DataType::kInt64).As<int64_t>(), values[i],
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
  if (std::ranges::any_of(scales, [](double scale) { return scale < 1; })) {
    return Unsupported("a scale below 1 before opset 11");
  }
  const Ints axes = AxisRange(0, node.Type(0).rank());
  WELDNN_ASSIGN_OR_RETURN(auto scalings,
                          Scalings(node, axes, scales, /*are_sizes=*/false));
  return Resample(node, axes, scalings, {});
}

Outputs Resize(NodeView& node) {
  if (node.opset() < 11) return Upsample(node);
  // These concern only other modes.
  for (const char* name : {"antialias", "cubic_coeff_a", "exclude_outside",
                           "extrapolation_value"}) {
    node.Ignore(name);
  }
  if (const std::string policy =
          node.String("keep_aspect_ratio_policy", "stretch");
      policy != "stretch") {
    return Unsupported("keep_aspect_ratio_policy=", policy);
  }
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
  const Sampling sampling{
      node.String("coordinate_transformation_mode", "half_pixel"),
      node.String("nearest_mode", "round_prefer_floor")};
  WELDNN_RETURN_IF_ERROR(CheckSupported(sampling));
  return Resample(node, axes, scalings, sampling);
}

constexpr Converter kConverters[] = {
    {"Resize", 1, 4, Resize},
    {"Upsample", 1, 2, Upsample},
};

}  // namespace

absl::Span<const Converter> ResizeConverters() { return kConverters; }

}  // namespace weldnn::onnx
