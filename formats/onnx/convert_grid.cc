// Sampling an image at a grid of points. A point lists its coordinates from the
// last axis to the first, each running from -1 to 1 across the image.

#include <string>
#include <utility>
#include <vector>

#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

constexpr DataType kFloat32 = DataType::kFloat32;

Outputs AffineGrid(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Ints image, node.KnownInts(1));
  WELDNN_RETURN_IF_ERROR(CheckLimits({kFloat32, image}));
  const int64_t rank = std::ssize(image) - 2;
  if (rank != 2 && rank != 3) {
    return Invalid("size is ", ToString(image), ", but must be 4 or 5 numbers");
  }
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(0, {image[0], rank, rank + 1}));
  const bool corners = node.Flag("align_corners");
  const Operand theta = node.Input(0);
  Shape column(rank + 2, 1);
  column.front() = image[0];
  column.back() = rank;
  Operand grid = node.Reshape(node.Slice(theta, 2, rank, 1), column);
  for (int64_t i = 0; i < rank; ++i) {
    const int64_t size = image[rank + 1 - i];
    if (corners && size == 1)
      return Unsupported("align_corners with a size of 1");
    const Operand centered =
        node.Sub(node.Mul(node.Iota(size, i + 1), 2), size - 1);
    const Operand x =
        node.Div(node.Cast(centered, kFloat32), corners ? size - 1 : size);
    grid = node.Add(
        grid, node.Mul(x, node.Reshape(node.Slice(theta, 2, i, 1), column)));
  }
  return Output(node, grid);
}

struct Sampling {
  bool nearest;
  bool corners;
  std::string padding;
};

// Folds `x` into the range that starts at `low`.
Operand Reflect(NodeView& node, Operand x, double low, double length) {
  if (length == 0) return node.Mul(x, 0);
  x = node.Apply(Op::kAbs, {node.Sub(x, low)});
  const Operand periods = node.Apply(Op::kFloor, {node.Div(x, 2 * length)});
  x = node.Sub(x, node.Mul(periods, 2 * length));
  return node.Add(node.Binary(Op::kMin, x, node.Sub(2 * length, x)), low);
}

// From a coordinate to a position among the pixels 0 to `last`.
Operand Position(NodeView& node, Operand x, double last,
                 const Sampling& sampling) {
  const double low = sampling.corners ? 0 : -0.5;
  const double length = last - 2 * low;
  x = node.Add(node.Mul(node.Add(x, 1), length / 2), low);
  if (sampling.nearest) x = node.Apply(Op::kRoundEven, {x});
  if (sampling.padding == "zeros") return x;
  if (sampling.padding == "reflection") x = Reflect(node, x, low, length);
  return node.builder().Clamp(x, {0, last, node.label()});
}

// One term of each point's weighted sum.
struct Tap {
  Operand offset;
  Operand weight;
  Operand inside;
};

// Extends each of `taps` along one more axis, of `size` pixels.
std::vector<Tap> Spread(NodeView& node, const std::vector<Tap>& taps,
                        Operand position, int64_t size, bool nearest) {
  const Operand floor = node.Apply(Op::kFloor, {position});
  const Operand fraction = node.Sub(position, floor);
  std::vector<Tap> spread;
  for (int step = 0; step < (nearest ? 1 : 2); ++step) {
    const Operand pixel = node.Cast(node.Add(floor, step), DataType::kInt64);
    const Operand clamped =
        node.builder().Clamp(pixel, {0, size - 1, node.label()});
    const Operand weight = step == 0 ? node.Sub(1, fraction) : fraction;
    for (const Tap& tap : taps) {
      spread.push_back({node.Add(node.Mul(tap.offset, size), clamped),
                        node.Mul(tap.weight, weight),
                        node.Binary(Op::kLogicalAnd, tap.inside,
                                    node.Equal(pixel, clamped))});
    }
  }
  return spread;
}

absl::StatusOr<Sampling> ReadSampling(NodeView& node) {
  const std::string mode = node.String("mode", "linear");
  if (mode != "nearest" && mode != "linear" && mode != "bilinear") {
    return Unsupported("mode=", mode);
  }
  std::string padding = node.String("padding_mode", "zeros");
  if (padding != "zeros" && padding != "border" && padding != "reflection") {
    return Unsupported("padding_mode=", padding);
  }
  return Sampling{mode == "nearest", node.Flag("align_corners"),
                  std::move(padding)};
}

Outputs GridSample(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Sampling sampling, ReadSampling(node));
  const DataType type = node.Type(0).data_type;
  if (!IsFloat(type)) return Unsupported("an input of ", type);
  WELDNN_ASSIGN_OR_RETURN(const Shape image, node.ShapeOf(0, 3));
  const int rank = node.Type(0).rank() - 2;
  WELDNN_ASSIGN_OR_RETURN(Shape shape, node.ShapeOf(1, rank + 2, rank + 2));
  shape.front() = image[0];
  shape.back() = rank;
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, shape));
  const int64_t points = ElementCount(shape) / image[0] / rank;
  const Operand grid = node.InputAs(1, {image[0], 1, points, rank});

  GraphBuilder& b = node.builder();
  std::vector<Tap> taps = {{b.Constant(DataType::kInt64, 0),
                            b.Constant(kFloat32, 1),
                            b.Constant(DataType::kUint8, 1)}};
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t size = image[2 + axis];
    const Operand x = node.Reshape(node.Slice(grid, 3, rank - 1 - axis, 1),
                                   {image[0], 1, points});
    taps = Spread(node, taps,
                  Position(node, x, static_cast<double>(size - 1), sampling),
                  size, sampling.nearest);
  }
  const Operand pixels = node.InputAs(
      0, {image[0], image[1], ElementCount(image) / image[0] / image[1]});
  Operand sum = b.Constant(kFloat32, 0);
  for (const Tap& tap : taps) {
    const Operand value = node.Apply(
        Op::kGatherElements,
        {pixels, node.Expand(tap.offset, {image[0], image[1], points})},
        {{"axis", int64_t{2}}});
    sum = node.Add(sum, node.Where(tap.inside, node.Mul(value, tap.weight), 0));
  }
  shape.pop_back();
  shape.insert(shape.begin() + 1, image[1]);
  return Output(node, node.Reshape(sum, shape));
}

constexpr Converter kConverters[] = {
    {"AffineGrid", 2, 2, AffineGrid},
    {"GridSample", 2, 2, GridSample},
};

}  // namespace

absl::Span<const Converter> GridConverters() { return kConverters; }

}  // namespace weldnn::onnx
