// Computes in each call what the tables of a fixed axis hold. Positions are
// fractions of whole numbers, so that each picks the same sources.

#include <string>
#include <vector>

#include "formats/onnx/converters/images/resize_axis.h"

namespace weldnn::onnx {
namespace {

constexpr DataType kFloat32 = DataType::kFloat32;

// Where each index of the result lies in the input, which is above -1.
struct Positions {
  Operand numerators;
  Dim denominator;
};

Positions Locate(NodeView& node, const Scaling& axis,
                 const Sampling& sampling) {
  if (sampling.aligns_corners()) {
    return {node.Mul(node.Iota(axis.size), node.Size(axis.old_size - 1)),
            Max(axis.size - 1, 1)};
  }
  // Twice the position is (2·index + before) / scale + after.
  const std::string& mode = sampling.coordinates;
  Dim before = mode == "asymmetric" ? 0 : 1;
  Dim after = mode.ends_with("half_pixel") ? -1 : 0;
  if (mode == "half_pixel_symmetric") {
    before = 1 - axis.size;
    after = axis.old_size - 1;
  }
  Operand x = node.Range(before, axis.size, 2);
  Dim unit = axis.numerator;
  if (axis.rounds()) {
    // The float32 quotient has no digits below this that could decide a source.
    constexpr int64_t kUnit = 1 << 29;
    unit = kUnit;
    x = node.Div(node.Cast(x, kFloat32), *axis.scale);
    x = node.Cast(node.Mul(x, kUnit), DataType::kInt64);
  } else {
    x = node.Mul(x, node.Size(axis.denominator));
  }
  x = node.Add(x, node.Size(after * unit));
  if (mode == "pytorch_half_pixel")
    x = node.Mul(x, node.Size(Min(axis.size - 1, 1)));
  return {x, 2 * unit};
}

// A position below 0 comes to 0.
Operand Nearest(NodeView& node, const Positions& at,
                const std::string& rounding) {
  const Dim& cell = at.denominator;
  const Dim lift =
      rounding == "floor" ? 0
      : rounding == "ceil"
          ? cell - 1
          : FloorDiv(rounding == "round_prefer_floor" ? cell - 1 : cell, 2);
  return node.Div(node.Add(at.numerators, node.Size(lift)), node.Size(cell));
}

// In proportion to the weight of a source at `distance`, where `width` is the
// filter's unit.
Operand Weight(NodeView& node, Operand distance, Operand width,
               const Sampling& sampling) {
  if (sampling.mode == "linear")
    return node.Binary(Op::kMax, node.Sub(width, distance), 0);
  const double a = sampling.cubic;
  const Operand x = node.Binary(Op::kMin, node.Div(distance, width), 2);
  const Operand near =
      node.Sub(node.Mul(node.Sub(node.Mul(x, a + 2), 1), x), 1);
  const Operand rest = node.Sub(x, 2);
  const Operand far = node.Mul(node.Mul(rest, rest), a);
  return node.Mul(node.Sub(x, 1), node.Where(node.Less(x, 1), near, far));
}

}  // namespace

Operand ResampleOpenAxis(NodeView& node, Operand x, int64_t axis,
                         const Scaling& scaling, const Sampling& sampling) {
  const auto inside = [&](Operand source) {
    return node.Binary(Op::kMin, node.Binary(Op::kMax, source, 0),
                       node.Size(scaling.old_size - 1));
  };
  const auto gather = [&](Operand source) {
    return node.Gather(x, node.Cast(inside(source), DataType::kInt32), axis);
  };
  const Positions at = Locate(node, scaling, sampling);
  if (sampling.mode == "nearest")
    return gather(Nearest(node, at, sampling.rounding));

  const Operand cell = node.Size(at.denominator);
  Operand width = node.Size(at.denominator, kFloat32);
  int64_t reach = sampling.radius();
  if (sampling.antialias) {
    const Dim wider = Max(scaling.numerator, scaling.denominator);
    width = node.Mul(width, node.Div(node.Size(wider, kFloat32),
                                     node.Size(scaling.numerator, kFloat32)));
    // A call that shrinks less gives the outer taps no weight.
    reach = Hint(CeilDiv(sampling.radius() * wider, scaling.numerator));
    node.sizes().AtLeast(reach * scaling.numerator,
                         sampling.radius() * scaling.denominator,
                         "antialiases with a fixed number of taps");
  }
  const Operand floor =
      node.Sub(node.Div(node.Add(at.numerators, cell), cell), 1);
  std::vector<Operand> sources;
  std::vector<Operand> weights;
  Operand total;
  for (int64_t tap = 1 - reach; tap <= reach; ++tap) {
    const Operand source = sources.emplace_back(node.Add(floor, tap));
    const Operand offset =
        node.Cast(node.Sub(node.Mul(source, cell), at.numerators), kFloat32);
    Operand weight =
        Weight(node, node.Apply(Op::kAbs, {offset}), width, sampling);
    if (sampling.exclude_outside)
      weight = node.Where(node.Equal(source, inside(source)), weight, 0);
    total = weights.empty() ? weight : node.Add(total, weight);
    weights.push_back(weight);
  }
  Dims column(node.Type(0).rank() - axis, 1);
  column.front() = scaling.size;
  Operand sum;
  for (size_t i = 0; i < sources.size(); ++i) {
    const Operand weight = node.Reshape(node.Div(weights[i], total), column);
    const Operand term = node.Mul(gather(sources[i]), weight);
    sum = i == 0 ? term : node.Add(sum, term);
  }
  return sum;
}

}  // namespace weldnn::onnx
