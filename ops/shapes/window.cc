// Shapes of operators on images: convolutions, pools and resampling.

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "ops/shapes/inference.h"

namespace weldnn {
namespace {

// A shape whose axes go by the letters of a layout, such as "nhwc" or "oihw".
struct Laid {
  int64_t operator[](char letter) const { return shape[layout.find(letter)]; }
  Ints spatial() const { return {(*this)['h'], (*this)['w']}; }

  // This image's shape, with other channels and spatial extents.
  Shape With(int64_t channels, const Ints& extents) const {
    Shape result = shape;
    result[layout.find('c')] = channels;
    result[layout.find('h')] = extents[0];
    result[layout.find('w')] = extents[1];
    return result;
  }

  Shape shape;
  std::string layout;
};

Laid Lay(Call& call, std::string_view operand, std::string_view layout) {
  return {call.ShapeOf(operand), call.attributes().String(layout)};
}

// For the height and for the width.
struct Window {
  Ints extents;  // With the gaps that dilation leaves.
  Ints strides;
  Ints padding;  // Of both sides together.
};

absl::StatusOr<Window> ReadWindow(Call& call, const Ints& taps) {
  Window window;
  WELDNN_ASSIGN_OR_RETURN(window.strides, call.List("strides", 2, 1));
  WELDNN_ASSIGN_OR_RETURN(const Ints dilations, call.List("dilations", 2, 1));
  const Ints& padding = call.attributes().Ints("padding");
  for (size_t i = 0; i < 2; ++i) {
    const Checked extent = Checked(taps[i] - 1) * dilations[i] + 1;
    window.extents.push_back(extent.value().value_or(INT64_MAX));
    window.padding.push_back(padding[2 * i] + padding[2 * i + 1]);
  }
  if (std::ranges::max(window.extents) > UINT32_MAX) {
    return Invalid("a window of ", ToString(taps), " with dilations ",
                   ToString(dilations), " must span at most ", UINT32_MAX,
                   " elements");
  }
  return window;
}

// How many places the window takes. `divide` decides on one that overhangs.
Ints CountPlaces(const Window& window, const Ints& image,
                 int64_t (*divide)(int64_t, int64_t)) {
  Ints places(2);
  for (size_t i = 0; i < 2; ++i) {
    const int64_t room = image[i] + window.padding[i] - window.extents[i];
    places[i] = divide(room, window.strides[i]) + 1;
  }
  return places;
}

absl::Status CheckFits(Call& call, const Window& window, const Ints& places) {
  if (std::ranges::min(places) >= 1) return absl::OkStatus();
  return Invalid("the window spans ", ToString(window.extents),
                 ", but must fit into ", call.Show(), " with padding ",
                 ToString(call.attributes().Ints("padding")));
}

absl::StatusOr<int64_t> ReadGroups(Call& call) {
  const int64_t groups = call.attributes().Int("groups");
  if (groups == 0) return Invalid("groups is 0, but must be at least 1");
  return groups;
}

// The extents of a transposed convolution before any output padding.
absl::StatusOr<Ints> Spread(const Window& window, const Ints& image) {
  Ints extents;
  for (size_t i = 0; i < 2; ++i) {
    const Checked extent = Checked(image[i] - 1) * window.strides[i] +
                           window.extents[i] - window.padding[i];
    extents.push_back(extent.value().value_or(INT64_MAX));
  }
  if (std::ranges::max(extents) > kMaxDimension) {
    return Invalid("an image of ", ToString(image), " with strides ",
                   ToString(window.strides), " and a window that spans ",
                   ToString(window.extents), " grows past the limit of ",
                   kMaxDimension, " for a dimension");
  }
  return extents;
}

// Given, or else what `outputSizes` adds to `extents`.
absl::StatusOr<Ints> ReadOutputPadding(Call& call, const Ints& extents,
                                       const Ints& strides) {
  const auto is_allowed = [&](const Ints& padding) {
    return std::ranges::min(padding) >= 0 && padding[0] < strides[0] &&
           padding[1] < strides[1];
  };
  Ints padding = call.attributes().Ints("outputPadding");
  if (call.attributes().Has("outputSizes")) {
    WELDNN_ASSIGN_OR_RETURN(const Ints sizes, call.List("outputSizes", 2, 1));
    padding = {sizes[0] - extents[0], sizes[1] - extents[1]};
    if (!is_allowed(padding)) {
      const Ints most = {extents[0] + strides[0] - 1,
                         extents[1] + strides[1] - 1};
      return Invalid("outputSizes is ", ToString(sizes), ", but must be from ",
                     ToString(extents), " to ", ToString(most));
    }
    call.attributes().Set("outputPadding", padding);
  } else if (!is_allowed(padding)) {
    return Invalid("outputPadding is ", ToString(padding),
                   ", but must be below strides, ", ToString(strides));
  }
  return padding;
}

}  // namespace

absl::StatusOr<Shapes> InferConv2d(Call& call) {
  const Laid input = Lay(call, "input", "inputLayout");
  const Laid filter = Lay(call, "filter", "filterLayout");
  WELDNN_ASSIGN_OR_RETURN(const Window window,
                          ReadWindow(call, filter.spatial()));
  WELDNN_ASSIGN_OR_RETURN(const int64_t groups, ReadGroups(call));
  if (input['c'] % groups != 0) {
    return Invalid(call.Show(), " has ", input['c'],
                   " channels, but groups=", groups, " must divide them");
  }
  if (filter['i'] != input['c'] / groups) {
    return Invalid("filter has ", filter['i'], " input channels, but ",
                   call.Show(), " with groups=", groups, " needs ",
                   input['c'] / groups);
  }
  if (filter['o'] % groups != 0) {
    return Invalid("filter has ", filter['o'],
                   " output channels, but groups=", groups,
                   " must divide them");
  }
  WELDNN_RETURN_IF_ERROR(
      call.ExpectShape("bias", {filter['o']}, call.Show("filter")));
  const Ints extents = CountPlaces(window, input.spatial(), FloorDiv);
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
  if (filter['i'] != input['c']) {
    return Invalid("filter has ", filter['i'], " input channels, but ",
                   call.Show(), " needs ", input['c']);
  }
  const int64_t channels = filter['o'] * groups;
  WELDNN_RETURN_IF_ERROR(call.ExpectShape(
      "bias", {channels},
      absl::StrCat(call.Show("filter"), " with groups=", groups)));
  WELDNN_ASSIGN_OR_RETURN(const Ints extents, Spread(window, input.spatial()));
  WELDNN_ASSIGN_OR_RETURN(const Ints extra,
                          ReadOutputPadding(call, extents, window.strides));
  return Shapes{
      input.With(channels, {extents[0] + extra[0], extents[1] + extra[1]})};
}

absl::StatusOr<Shapes> InferPool2d(Call& call) {
  Attributes& attributes = call.attributes();
  const Laid input = Lay(call, "input", "layout");
  call.Default("windowDimensions", input.spatial());
  WELDNN_ASSIGN_OR_RETURN(const Ints taps, call.List("windowDimensions", 2, 1));
  WELDNN_ASSIGN_OR_RETURN(const Window window, ReadWindow(call, taps));
  const Ints floor = CountPlaces(window, input.spatial(), FloorDiv);
  const Ints ceil = CountPlaces(window, input.spatial(), CeilDiv);
  if (attributes.Has("outputSizes")) {
    WELDNN_ASSIGN_OR_RETURN(const Ints sizes, call.List("outputSizes", 2, 1));
    if (sizes != floor && sizes != ceil) {
      return Invalid("outputSizes is ", ToString(sizes), ", but must be ",
                     ToString(floor), " (rounded down) or ", ToString(ceil),
                     " (rounded up)");
    }
    attributes.Set("outputShapeRounding", sizes == floor ? "floor" : "ceil");
  }
  const Ints& extents =
      attributes.String("outputShapeRounding") == "floor" ? floor : ceil;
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
  Shape shape = call.input();
  if (call.attributes().Has("sizes")) {
    WELDNN_ASSIGN_OR_RETURN(const Ints sizes, call.List("sizes", 2, 1));
    for (size_t i = 0; i < 2; ++i) {
      scales[i] =
          static_cast<float>(sizes[i]) / static_cast<float>(shape[axes[i]]);
      shape[axes[i]] = sizes[i];
    }
    call.attributes().Set("scales", scales);
    return Shapes{shape};
  }
  for (size_t i = 0; i < 2; ++i) {
    const double size =
        std::floor(static_cast<double>(shape[axes[i]]) * scales[i]);
    if (size < 1 || size > kMaxDimension) {
      return Invalid("scales gives axis ", axes[i], " of ", call.Show(),
                     " a size of ", size, ", but it must be from 1 to ",
                     kMaxDimension);
    }
    shape[axes[i]] = static_cast<int64_t>(size);
  }
  return Shapes{shape};
}

}  // namespace weldnn
