// Shapes of operators on images: convolutions, pools and resampling.

#include <algorithm>
#include <cmath>

#include "ops/shapes/inference.h"

namespace weldnn {
namespace {

constexpr std::string_view kSameChannels =
    "an input with the channels that its filter takes";

// A shape whose axes go by the letters of a layout, such as "nhwc" or "oihw".
struct Laid {
  const Dim& operator[](char letter) const {
    return shape[layout.find(letter)];
  }
  Dims spatial() const { return {(*this)['h'], (*this)['w']}; }

  // This image's shape, with other channels and spatial extents.
  Dims With(const Dim& channels, const Dims& extents) const {
    Dims result = shape;
    result[layout.find('c')] = channels;
    result[layout.find('h')] = extents[0];
    result[layout.find('w')] = extents[1];
    return result;
  }

  Dims shape;
  std::string layout;
};

Laid Lay(Call& call, std::string_view operand, std::string_view layout) {
  return {call.ShapeOf(operand), call.attributes().String(layout)};
}

// For the height and for the width.
struct Window {
  Dims extents;  // With the gaps that dilation leaves.
  Ints strides;
  Dims padding;  // Of both sides together.
};

absl::StatusOr<Window> ReadWindow(Call& call, const Dims& taps) {
  Window window;
  WELDNN_ASSIGN_OR_RETURN(window.strides, call.List("strides", 2, 1));
  WELDNN_ASSIGN_OR_RETURN(const Ints dilations, call.List("dilations", 2, 1));
  WELDNN_ASSIGN_OR_RETURN(const Dims padding, call.Sizes("padding", 4));
  for (size_t i = 0; i < 2; ++i) {
    window.extents.push_back((taps[i] - 1) * dilations[i] + 1);
    window.padding.push_back(padding[2 * i] + padding[2 * i + 1]);
    if (!Exceeds(window.extents[i], UINT32_MAX)) continue;
    return Invalid("a window of ", taps, " with dilations ",
                   ToString(dilations), " must span at most ", UINT32_MAX,
                   " elements");
  }
  return window;
}

// How many places the window takes. `divide` decides on one that overhangs.
Dims CountPlaces(const Window& window, const Dims& image,
                 Dim (*divide)(const Dim&, const Dim&)) {
  Dims places(2);
  for (size_t i = 0; i < 2; ++i) {
    const Dim room = image[i] + window.padding[i] - window.extents[i];
    places[i] = divide(room, window.strides[i]) + 1;
  }
  return places;
}

absl::Status CheckFits(Call& call, const Window& window, const Dims& places) {
  const auto fits = [&](const Dim& count) {
    return call.AtLeast(count, 1, "a window that fits into its padded input");
  };
  if (std::ranges::all_of(places, fits)) return absl::OkStatus();
  return Invalid("the window spans ", window.extents, ", but must fit into ",
                 call.Show(), " with padding ",
                 call.attributes().Sizes("padding"));
}

absl::StatusOr<int64_t> ReadGroups(Call& call) {
  const int64_t groups = call.attributes().Int("groups");
  if (groups == 0) return Invalid("groups is 0, but must be at least 1");
  return groups;
}

// The extents of a transposed convolution before any output padding.
absl::StatusOr<Dims> Spread(const Window& window, const Dims& image) {
  Dims extents;
  for (size_t i = 0; i < 2; ++i) {
    extents.push_back((image[i] - 1) * window.strides[i] + window.extents[i] -
                      window.padding[i]);
    if (!Exceeds(extents[i], kMaxDimension)) continue;
    return Invalid("an image of ", image, " with strides ",
                   ToString(window.strides), " and a window that spans ",
                   window.extents, " grows past the limit of ", kMaxDimension,
                   " for a dimension");
  }
  return extents;
}

// Given, or else what `outputSizes` adds to `extents`.
absl::StatusOr<Dims> ReadOutputPadding(Call& call, const Dims& extents,
                                       const Ints& strides) {
  const auto is_allowed = [&](const Dims& padding) {
    constexpr std::string_view kNeed =
        "an output padding from 0 to below its stride";
    for (size_t i = 0; i < 2; ++i) {
      if (!call.AtLeast(padding[i], 0, kNeed) ||
          !call.AtLeast(strides[i] - 1, padding[i], kNeed)) {
        return false;
      }
    }
    return true;
  };
  Dims padding = call.attributes().Sizes("outputPadding");
  if (call.attributes().Has("outputSizes")) {
    WELDNN_ASSIGN_OR_RETURN(const Dims sizes, call.Sizes("outputSizes", 2, 1));
    padding = {sizes[0] - extents[0], sizes[1] - extents[1]};
    if (!is_allowed(padding)) {
      const Dims most = {extents[0] + strides[0] - 1,
                         extents[1] + strides[1] - 1};
      return Invalid("outputSizes is ", sizes, ", but must be from ", extents,
                     " to ", most);
    }
    call.attributes().SetSizes("outputPadding", padding);
  } else if (!is_allowed(padding)) {
    return Invalid("outputPadding is ", padding,
                   ", but must be below strides, ", ToString(strides));
  }
  return padding;
}

// Whether `sizes` is `floor` or `ceil`, which is at most 1 more on each axis.
bool IsRounded(Call& call, const Dims& sizes, const Dims& floor,
               const Dims& ceil) {
  if (sizes == floor || sizes == ceil) return true;
  constexpr std::string_view kNeed =
      "outputSizes that are both rounded down or both rounded up";
  for (size_t i = 0; i < 2; ++i) {
    if (!call.AtLeast(sizes[i], floor[i], kNeed) ||
        !call.AtLeast(ceil[i], sizes[i], kNeed)) {
      return false;
    }
  }
  const auto is_not_up_alone = [&](size_t i, size_t other) {
    return call.AtLeast(1, sizes[i] - floor[i] + ceil[other] - sizes[other],
                        kNeed);
  };
  return is_not_up_alone(0, 1) && is_not_up_alone(1, 0);
}

// The hint of an extent, where the hints may break the demand that it is one.
int64_t Typical(const Dim& extent) {
  return std::max<int64_t>(Hint(extent), 1);
}

// `extent` times a float32 above 0, rounded down. Nothing if that is no
// dimension at any size.
std::optional<Dim> Scaled(const Dim& extent, double scale) {
  const auto at = [&](int64_t size) {
    return std::floor(static_cast<double>(size) * scale);
  };
  const int64_t least = std::max<int64_t>(LowerBound(extent), 1);
  if (at(std::min(UpperBound(extent), kMaxDimension)) < 1 ||
      at(least) > kMaxDimension) {
    return std::nullopt;
  }
  if (extent.is_number()) return static_cast<int64_t>(at(least));
  // The scale is above 2^-31 and has 24 digits, so this stays below 2^55.
  int64_t divisor = 1;
  while (scale != std::floor(scale)) {
    scale *= 2;
    divisor *= 2;
  }
  return FloorDiv(extent * static_cast<int64_t>(scale), divisor);
}

}  // namespace

absl::StatusOr<Shapes> InferConv2d(Call& call) {
  const Laid input = Lay(call, "input", "inputLayout");
  const Laid filter = Lay(call, "filter", "filterLayout");
  WELDNN_ASSIGN_OR_RETURN(const Window window,
                          ReadWindow(call, filter.spatial()));
  WELDNN_ASSIGN_OR_RETURN(const int64_t groups, ReadGroups(call));
  if (!call.Divides(groups, input['c'],
                    "groups that divide its input channels")) {
    return Invalid(call.Show(), " has ", input['c'],
                   " channels, but groups=", groups, " must divide them");
  }
  const Dim group_inputs = FloorDiv(input['c'], groups);
  if (!call.Agree(filter['i'], group_inputs, kSameChannels)) {
    return Invalid("filter has ", filter['i'], " input channels, but ",
                   call.Show(), " with groups=", groups, " needs ",
                   group_inputs);
  }
  if (!call.Divides(groups, filter['o'],
                    "groups that divide its output channels")) {
    return Invalid("filter has ", filter['o'],
                   " output channels, but groups=", groups,
                   " must divide them");
  }
  WELDNN_RETURN_IF_ERROR(
      call.ExpectShape("bias", {filter['o']}, call.Show("filter")));
  const Dims extents = CountPlaces(window, input.spatial(), FloorDiv);
  WELDNN_RETURN_IF_ERROR(CheckFits(call, window, extents));
  return Shapes{input.With(filter['o'], extents)};
}

absl::StatusOr<Shapes> InferConvTranspose2d(Call& call) {
  const Laid input = Lay(call, "input", "inputLayout");
  const Laid filter = Lay(call, "filter", "filterLayout");
  WELDNN_ASSIGN_OR_RETURN(const Window window,
                          ReadWindow(call, filter.spatial()));
  // WebNN does not ask that groups divide the input channels, and one of its
  // tests builds a graph where they do not.
  WELDNN_ASSIGN_OR_RETURN(const int64_t groups, ReadGroups(call));
  if (!call.Agree(filter['i'], input['c'], kSameChannels)) {
    return Invalid("filter has ", filter['i'], " input channels, but ",
                   call.Show(), " needs ", input['c']);
  }
  const Dim channels = filter['o'] * groups;
  WELDNN_RETURN_IF_ERROR(call.ExpectShape(
      "bias", {channels},
      absl::StrCat(call.Show("filter"), " with groups=", groups)));
  WELDNN_ASSIGN_OR_RETURN(const Dims extents, Spread(window, input.spatial()));
  WELDNN_ASSIGN_OR_RETURN(const Dims extra,
                          ReadOutputPadding(call, extents, window.strides));
  return Shapes{
      input.With(channels, {extents[0] + extra[0], extents[1] + extra[1]})};
}

absl::StatusOr<Shapes> InferPool2d(Call& call) {
  Attributes& attributes = call.attributes();
  const Laid input = Lay(call, "input", "layout");
  call.Default("windowDimensions", input.spatial());
  WELDNN_ASSIGN_OR_RETURN(const Dims taps,
                          call.Sizes("windowDimensions", 2, 1));
  WELDNN_ASSIGN_OR_RETURN(const Window window, ReadWindow(call, taps));
  const Dims floor = CountPlaces(window, input.spatial(), FloorDiv);
  const Dims ceil = CountPlaces(window, input.spatial(), CeilDiv);
  Dims extents =
      attributes.String("outputShapeRounding") == "floor" ? floor : ceil;
  if (attributes.Has("outputSizes")) {
    WELDNN_ASSIGN_OR_RETURN(extents, call.Sizes("outputSizes", 2, 1));
    if (!IsRounded(call, extents, floor, ceil)) {
      return Invalid("outputSizes is ", extents, ", but must be ", floor,
                     " (rounded down) or ", ceil, " (rounded up)");
    }
    attributes.Set("outputShapeRounding", extents == floor ? "floor" : "ceil");
  }
  WELDNN_RETURN_IF_ERROR(CheckFits(call, window, extents));
  return Shapes{input.With(input['c'], extents)};
}

absl::StatusOr<Shapes> InferResample2d(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Ints axes, call.Axes("axes"));
  std::vector<double> scales = call.attributes().Floats("scales");
  if (std::ranges::min(scales) <= 0) {
    return Invalid("scales is ", ToString(scales),
                   ", but each item must be above 0");
  }
  Dims shape = call.input();
  if (call.attributes().Has("sizes")) {
    WELDNN_ASSIGN_OR_RETURN(const Dims sizes, call.Sizes("sizes", 2, 1));
    for (size_t i = 0; i < 2; ++i) {
      scales[i] = static_cast<float>(Typical(sizes[i])) /
                  static_cast<float>(Typical(shape[axes[i]]));
      shape[axes[i]] = sizes[i];
    }
    call.attributes().Set("scales", scales);
    return Shapes{shape};
  }
  for (size_t i = 0; i < 2; ++i) {
    Dim& extent = shape[axes[i]];
    const std::optional<Dim> size = Scaled(extent, scales[i]);
    if (!size) {
      return Invalid("scales gives axis ", axes[i], " of ", call.Show(),
                     " a size of ",
                     std::floor(static_cast<double>(Hint(extent)) * scales[i]),
                     ", but it must be from 1 to ", kMaxDimension);
    }
    extent = *size;
  }
  return Shapes{shape};
}

}  // namespace weldnn
