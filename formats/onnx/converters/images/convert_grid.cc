// Sampling an image at a grid of points. A point lists its coordinates from the
// last axis to the first, each running from -1 to 1 across the image.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/images/window.h"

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
  int taps;  // Along each axis: 1 for the nearest pixel, 2 or 4.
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

// Brings a position into the image, unless that is padded with zeros.
Operand Padded(NodeView& node, Operand x, const Dim& size,
               const Sampling& sampling) {
  if (sampling.padding == "zeros") return x;
  if (sampling.padding == "reflection") {
    x = sampling.corners ? Reflect(node, x, 0, size - 1)
                         : Reflect(node, x, -0.5, size);
  }
  return Clamp(node, x, size - 1);
}

// From a coordinate to a position among `size` pixels.
Operand Position(NodeView& node, Operand x, const Dim& size,
                 const Sampling& sampling) {
  const double low = sampling.corners ? 0 : -0.5;
  const Dim length = sampling.corners ? size - 1 : size;
  x = node.Add(node.Mul(node.Add(x, 1), Times(node, length, 0.5)), low);
  if (sampling.taps == 1) x = node.Apply(Op::kRoundEven, {x});
  // A cubic filter pads each of its taps instead.
  return sampling.taps == 4 ? x : Padded(node, x, size, sampling);
}

// Of the pixel that is `step` from the one at or before a position.
Operand Weight(NodeView& node, Operand fraction, int step, int taps) {
  if (taps < 4) return step == 0 ? node.Sub(1, fraction) : fraction;
  const Operand d =
      step <= 0 ? node.Add(fraction, -step) : node.Sub(step, fraction);
  // Keys' kernel, with a = -0.75.
  const Operand square = node.Mul(d, d);
  if (step == 0 || step == 1)
    return node.Add(node.Mul(node.Sub(node.Mul(d, 1.25), 2.25), square), 1);
  const Operand past = node.Sub(d, 2);
  return node.Mul(node.Mul(node.Sub(d, 1), -0.75), node.Mul(past, past));
}

// One term of each point's weighted sum.
struct Tap {
  Operand offset;
  Operand weight;
  Operand inside;
};

// Extends each of `taps` along one more axis, of `size` pixels.
std::vector<Tap> Spread(NodeView& node, const std::vector<Tap>& taps,
                        Operand position, const Dim& size,
                        const Sampling& sampling) {
  const Operand floor = node.Apply(Op::kFloor, {position});
  const Operand fraction = node.Sub(position, floor);
  std::vector<Tap> spread;
  const int first = sampling.taps == 4 ? -1 : 0;
  for (int step = first; step < first + sampling.taps; ++step) {
    Operand at = node.Add(floor, step);
    if (sampling.taps == 4)
      at = node.Apply(Op::kRoundEven, {Padded(node, at, size, sampling)});
    const Operand pixel = node.Cast(at, DataType::kInt64);
    const Operand clamped = Clamp(node, pixel, size - 1);
    const Operand weight = Weight(node, fraction, step, sampling.taps);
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
  const NameMap<int> taps = {{"nearest", 1},
                             {"linear", 2},
                             {"bilinear", 2},
                             {"cubic", 4},
                             {"bicubic", 4}};
  if (!taps.contains(mode)) return Unsupported("mode=", mode);
  std::string padding = node.String("padding_mode", "zeros");
  if (padding != "zeros" && padding != "border" && padding != "reflection") {
    return Unsupported("padding_mode=", padding);
  }
  return Sampling{taps.at(mode), node.Flag("align_corners"),
                  std::move(padding)};
}

// The pixels of an `image`, which `x` has, as [batch, channels, points].
// `positions` has those along each axis, as [batch, 1, points].
Operand Sample(NodeView& node, Operand x, const Dims& image,
               const std::vector<Operand>& positions, const Dim& points,
               const Sampling& sampling) {
  GraphBuilder& b = node.builder();
  std::vector<Tap> taps = {{b.Constant(DataType::kInt64, 0),
                            b.Constant(kFloat32, 1),
                            b.Constant(DataType::kUint8, 1)}};
  for (size_t axis = 0; axis < positions.size(); ++axis)
    taps = Spread(node, taps, positions[axis], image[2 + axis], sampling);
  const Operand pixels = node.Reshape(
      x, {image[0], image[1], Product(Dims(image.begin() + 2, image.end()))});
  Operand sum = b.Constant(kFloat32, 0);
  for (const Tap& tap : taps) {
    const Operand value = node.Apply(
        Op::kGatherElements,
        {pixels, node.Expand(tap.offset, {image[0], image[1], points})},
        {{"axis", int64_t{2}}});
    sum = node.Add(sum, node.Where(tap.inside, node.Mul(value, tap.weight), 0));
  }
  return sum;
}

// Samples each window at its shifted places, and multiplies that by the filter.
Outputs DeformConv(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims image, node.ShapeOf(0, 4, 4));
  WELDNN_ASSIGN_OR_RETURN(const Window window, ReadSlidingWindow(node));
  const auto& [depth, height, width] = window.axes;
  const Dims& filter = node.Type(1).shape;
  const int64_t groups = node.Int("group", 1);
  const int64_t shifts = node.Int("offset_group", 1);
  if (std::min(groups, shifts) < 1 || std::max(groups, shifts) > kMaxDimension)
    return Invalid("group and offset_group must be from 1 to ", kMaxDimension);
  const Dim taps = filter[2] * filter[3];
  const Dims result = {image[0], filter[0], height.count(), width.count()};
  const auto for_each_tap = [&](int64_t count) {
    return Dims{image[0], taps * shifts * count, result[2], result[3]};
  };
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, for_each_tap(2)));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(4, for_each_tap(1)));
  const Dim batch = image[0] * shifts;
  const Dim pixels = result[2] * result[3];
  const Operand offsets =
      node.InputAs(2, {batch, filter[2], filter[3], 2, result[2], result[3]});
  std::vector<Operand> positions;
  for (int i = 0; i < 2; ++i) {
    const WindowAxis& axis = window.axes[1 + i];
    const Operand place = node.Sub(
        node.Add(node.Mul(node.Iota(axis.kernel, 4 - i), axis.dilation),
                 node.Mul(node.Iota(axis.count(), 1 - i), axis.stride)),
        node.Size(axis.pad_begin));
    positions.push_back(node.Reshape(
        node.Add(node.Slice(offsets, 3, i, 1), node.Cast(place, kFloat32)),
        {batch, 1, taps * pixels}));
  }
  Operand x = Sample(node, node.Input(0),
                     {batch, FloorDiv(image[1], shifts), image[2], image[3]},
                     positions, taps * pixels, {2, true, "zeros"});
  if (node.Has(4)) x = node.Mul(x, node.InputAs(4, {batch, 1, taps * pixels}));
  x = node.Apply(
      Op::kMatmul,
      {node.InputAs(1, {groups, FloorDiv(filter[0], groups), filter[1] * taps}),
       node.Reshape(x, {image[0], groups, filter[1] * taps, pixels})});
  x = node.Reshape(x, result);
  if (node.Has(3)) x = node.Add(x, node.InputAs(3, {filter[0], 1, 1}));
  return Output(node, x);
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

  if (sampling.taps == 4 && rank > 3)
    return Unsupported("cubic in rank ", rank);
  std::vector<Operand> positions;
  for (int axis = 0; axis < rank; ++axis) {
    const Operand x = node.Reshape(node.Slice(grid, 3, rank - 1 - axis, 1),
                                   {image[0], 1, points});
    positions.push_back(Position(node, x, image[2 + axis], sampling));
  }
  const Operand sum =
      Sample(node, node.Input(0), image, positions, points, sampling);
  shape.pop_back();
  shape.insert(shape.begin() + 1, image[1]);
  return Output(node, node.Reshape(sum, shape));
}

constexpr Converter kConverters[] = {
    {"AffineGrid", 2, 2, AffineGrid},
    {"DeformConv", 3, 5, DeformConv},
    {"GridSample", 2, 2, GridSample},
};

}  // namespace

absl::Span<const Converter> GridConverters() { return kConverters; }

}  // namespace weldnn::onnx
