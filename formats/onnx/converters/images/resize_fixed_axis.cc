// The tables by which a fixed axis is resized.

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "formats/onnx/converters/images/resize_axis.h"

namespace weldnn::onnx {
namespace {

double Last(const Scaling& axis) {
  return static_cast<double>(axis.old_size.number() - 1);
}

// A scale that is given is a float32, and so is the quotient: 3 / 0.6 must come
// to 5, not to just below it.
double Unscaled(const Scaling& axis, double x) {
  if (axis.denominator == 1 || axis.scale)
    return static_cast<float>(x / axis.ratio());
  return x * static_cast<double>(axis.denominator.number()) /
         static_cast<double>(axis.numerator.number());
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
  return sampling.antialias ? std::min(axis.ratio(), 1.0) : 1;
}

std::vector<Tap> Taps(const std::vector<double>& positions, const Scaling& axis,
                      const Sampling& sampling) {
  const auto inside = [&](double x) {
    return std::max(0.0, std::min(x, Last(axis)));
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

}  // namespace

double Position(int64_t index, const Scaling& axis, const Sampling& sampling) {
  const std::string& mode = sampling.coordinates;
  const auto x = static_cast<double>(index);
  const auto size = static_cast<double>(axis.size.number());
  if (sampling.aligns_corners()) {
    if (axis.size == 1)
      return sampling.crops() ? (axis.start + axis.end) / 2 * Last(axis) : 0;
    return axis.start * Last(axis) +
           x * (axis.end - axis.start) * Last(axis) / (size - 1);
  }
  if (mode == "asymmetric") return Unscaled(axis, x);
  if (mode == "pytorch_half_pixel" && axis.size == 1) return 0;
  // From the middle, with one quotient, so that a whole position stays whole.
  if (mode == "half_pixel_symmetric") {
    return Last(axis) / 2 + Unscaled(axis, x - (size - 1) / 2);
  }
  const double center = Unscaled(axis, x + 0.5);
  return mode == "tf_half_pixel_for_nn" ? center : center - 0.5;
}

double Round(double x, const std::string& rounding) {
  if (rounding == "floor") return std::floor(x);
  if (rounding == "ceil") return std::ceil(x);
  return rounding == "round_prefer_floor" ? std::ceil(x - 0.5)
                                          : std::floor(x + 0.5);
}

double Reach(const Scaling& axis, const Sampling& sampling) {
  return std::ceil(sampling.radius() / Squeeze(axis, sampling));
}

Operand ResampleFixedAxis(NodeView& node, Operand x, int64_t axis,
                          const Scaling& scaling, const Sampling& sampling,
                          std::vector<Operand>& outside) {
  const int64_t size = scaling.size.number();
  std::vector<double> positions(size);
  std::vector<uint8_t> beyond(size);
  bool moves = size != scaling.old_size;
  // A region is given in float32, so a position on the edge may just miss it.
  const double slack = Last(scaling) * std::numeric_limits<float>::epsilon();
  for (int64_t i = 0; i < size; ++i) {
    positions[i] = Position(i, scaling, sampling);
    beyond[i] =
        positions[i] < -slack || positions[i] > Last(scaling) + slack ? 1 : 0;
    moves = moves || positions[i] != static_cast<double>(i);
  }
  if (!moves) return x;
  GraphBuilder& b = node.builder();
  Shape column(node.Type(0).rank() - axis, 1);
  column.front() = size;
  if (sampling.crops())
    outside.push_back(b.Constant({DataType::kUint8, column}, beyond));
  Operand sum;
  for (const Tap& tap : Taps(positions, scaling, sampling)) {
    Operand term = node.Gather(
        x, b.Constant({DataType::kInt32, {size}}, tap.sources), axis);
    if (!tap.weights.empty())
      term =
          node.Mul(term, b.Constant({DataType::kFloat32, column}, tap.weights));
    sum = sum == Operand() ? term : node.Add(sum, term);
  }
  return sum;
}

}  // namespace weldnn::onnx
