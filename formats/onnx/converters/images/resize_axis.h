// Resizing along one axis, as a weighted sum of gathers. The sources and the
// weights are tables if the axis is fixed, and else computed in each call.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_RESIZE_AXIS_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_RESIZE_AXIS_H_

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/dim.h"
#include "formats/onnx/converters/node_view.h"

namespace weldnn::onnx {

struct Scaling {
  Dim old_size;
  Dim size;
  // The scale as a fraction, so that given sizes map exactly. A fixed axis that
  // has `scale` does without.
  Dim numerator = 1;
  Dim denominator = 1;
  std::optional<double> scale;  // If the model gives it, as a float32.
  // The region of interest, as fractions of the axis.
  double start = 0;
  double end = 1;

  bool is_fixed() const {
    return Dims{old_size, size, numerator, denominator}.is_fixed();
  }
  // Whether a position divided by the scale has to be rounded to float32.
  bool rounds() const {
    return scale && *scale != std::exp2(std::ilogb(*scale));
  }
  // At the hints.
  double ratio() const {
    return scale.value_or(static_cast<double>(Hint(numerator)) /
                          static_cast<double>(Hint(denominator)));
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
  bool aligns_corners() const {
    return crops() || coordinates == "align_corners";
  }
  // How many elements a filter reads on either side, unless it is widened.
  int radius() const { return mode == "linear" ? 1 : 2; }
};

// Where the result's `index` lies in a fixed axis. It may be outside.
double Position(int64_t index, const Scaling& axis, const Sampling& sampling);
// By ONNX's nearest_mode.
double Round(double x, const std::string& rounding);
// The radius, as antialiasing widens it.
double Reach(const Scaling& axis, const Sampling& sampling);

// Adds to `outside` the masks of what is to be extrapolated.
Operand ResampleFixedAxis(NodeView& node, Operand x, int64_t axis,
                          const Scaling& scaling, const Sampling& sampling,
                          std::vector<Operand>& outside);
// It does not crop.
Operand ResampleOpenAxis(NodeView& node, Operand x, int64_t axis,
                         const Scaling& scaling, const Sampling& sampling);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_RESIZE_AXIS_H_
