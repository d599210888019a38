// Sampling an image at a grid of points. A point lists its coordinates from the
// last axis to the first, each running from -1 to 1 across the image.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

constexpr DataType kFloat32 = DataType::kFloat32;
constexpr std::string_view kAlignsCorners = "aligns the corners of an axis";

Outputs AffineGrid(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims image, node.KnownSizes(1));
  WELDNN_RETURN_IF_ERROR(CheckLimitsAllowingEmpty({kFloat32, image}));
  const int64_t rank = std::ssize(image) - 2;
  if (rank != 2 && rank != 3) {
    return Invalid("size is ", image, ", but must be 4 or 5 numbers");
  }
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(0, {image[0], rank, rank + 1}));
  const bool corners = node.Flag("align_corners");
  Dims shape = image;
  shape.erase(shape.begin() + 1);
  shape.emplace_back(rank);
  shape = node.sizes().Extents(shape);
  if (Product(shape) == 0) return Output(Binding::Empty({kFloat32, shape}));
  const Operand theta = node.Input(0);
  Dims column(rank + 2, 1);
  column.front() = image[0];
  column.back() = rank;
  Operand grid = node.Reshape(node.Slice(theta, 2, rank, 1), column);
  for (int64_t i = 0; i < rank; ++i) {
    const Dim& size = image[rank + 1 - i];
    if (corners && !node.sizes().AtLeast(size, 2, kAlignsCorners))
      return Unsupported("align_corners with a size of 1");
    const Operand doubled = node.Mul(node.Iota(size, i + 1), 2);
    const Operand centered =
        node.Cast(node.Sub(doubled, node.Size(size - 1)), kFloat32);
    const Operand x =
        node.Div(centered, node.Size(corners ? size - 1 : size, kFloat32));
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

Term Times(NodeView& node, const Dim& size, double factor) {
  if (size.is_number()) return static_cast<double>(size.number()) * factor;
  return node.Mul(node.Size(size, kFloat32), factor);
}

// From 0 to `last`.
Operand Clamp(NodeView& node, Operand x, const Dim& last) {
  if (last.is_number())
    return node.builder().Clamp(x, {0, last.number(), node.label()});
  return node.Binary(Op::kMin, node.Binary(Op::kMax, x, 0),
                     node.Size(last, node.TypeOf(x).data_type));
}

// Folds `x` into the range that starts at `low`.
Operand Reflect(NodeView& node, Operand x, double low, const Dim& length) {
  if (!node.sizes().AtLeast(length, 1, kAlignsCorners)) return node.Mul(x, 0);
  const Term period = Times(node, length, 2);
  x = node.Apply(Op::kAbs, {node.Sub(x, low)});
  const Operand periods = node.Apply(Op::kFloor, {node.Div(x, period)});
  x = node.Sub(x, node.Mul(periods, period));
  return node.Add(node.Binary(Op::kMin, x, node.Sub(period, x)), low);
}

// From a coordinate to a position among `size` pixels.
Operand Position(NodeView& node, Operand x, const Dim& size,
                 const Sampling& sampling) {
  const double low = sampling.corners ? 0 : -0.5;
  const Dim length = sampling.corners ? size - 1 : size;
  x = node.Add(node.Mul(node.Add(x, 1), Times(node, length, 0.5)), low);
  if (sampling.nearest) x = node.Apply(Op::kRoundEven, {x});
  if (sampling.padding == "zeros") return x;
  if (sampling.padding == "reflection") x = Reflect(node, x, low, length);
  return Clamp(node, x, size - 1);
}

// One term of each point's weighted sum.
struct Tap {
  Operand offset;
  Operand weight;
  Operand inside;
};

// Extends each of `taps` along one more axis, of `size` pixels.
std::vector<Tap> Spread(NodeView& node, const std::vector<Tap>& taps,
                        Operand position, const Dim& size, bool nearest) {
  const Operand floor = node.Apply(Op::kFloor, {position});
  const Operand fraction = node.Sub(position, floor);
  std::vector<Tap> spread;
  for (int step = 0; step < (nearest ? 1 : 2); ++step) {
    const Operand pixel = node.Cast(node.Add(floor, step), DataType::kInt64);
    const Operand clamped = Clamp(node, pixel, size - 1);
    const Operand weight = step == 0 ? node.Sub(1, fraction) : fraction;
    for (const Tap& tap : taps) {
      spread.push_back(
          {node.Add(node.Mul(tap.offset, node.Size(size)), clamped),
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
  WELDNN_ASSIGN_OR_RETURN(const Dims image, node.ShapeOf(0, 3));
  const int rank = node.Type(0).rank() - 2;
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(1, rank + 2, rank + 2));
  shape.front() = image[0];
  shape.back() = rank;
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, shape));
  const Dim points = Product(Dims(shape.begin() + 1, shape.end() - 1));
  const Operand grid = node.InputAs(1, {image[0], 1, points, rank});

  GraphBuilder& b = node.builder();
  std::vector<Tap> taps = {{b.Constant(DataType::kInt64, 0),
                            b.Constant(kFloat32, 1),
                            b.Constant(DataType::kUint8, 1)}};
  for (int axis = 0; axis < rank; ++axis) {
    const Dim& size = image[2 + axis];
    const Operand x = node.Reshape(node.Slice(grid, 3, rank - 1 - axis, 1),
                                   {image[0], 1, points});
    taps = Spread(node, taps, Position(node, x, size, sampling), size,
                  sampling.nearest);
  }
  const Operand pixels = node.InputAs(
      0, {image[0], image[1], Product(Dims(image.begin() + 2, image.end()))});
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
