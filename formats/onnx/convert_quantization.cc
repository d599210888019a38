// Quantization, and products of quantized tensors.

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/element.h"
#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

// The shape that WebNN wants of the scale, input 1: of the input's rank.
absl::StatusOr<Dims> ScaleShape(NodeView& node) {
  const Dims& input = node.Type(0).shape;
  const ValueType& scale = node.Type(1);
  const int64_t block = node.Int("block_size", 0);
  Dims shape(input.size(), 1);
  node.Ignore("axis");
  if (block == 0 && node.sizes().Equal(scale.element_count(), 1,
                                       "tells one scale from a list of them")) {
    return shape;
  }
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(1));
  const auto extent = [&](int64_t i) {
    return scale.is_fixed()
               ? node.sizes().Settle(input[i], "has a fixed number of scales")
               : input[i];
  };
  if (block <= 0) {
    shape[axis] = extent(axis);
    WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, {shape[axis]}));
    return shape;
  }
  for (int64_t i = 0; i < std::ssize(input); ++i) shape[i] = extent(i);
  const int64_t size =
      node.sizes().Settle(input[axis], "needs a fixed number of blocks");
  shape[axis] = CeilDiv(size, block);
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, shape));
  return shape;
}

// Whether the last block is shorter than the others, which WebNN's cannot be.
bool HasShortBlock(NodeView& node) {
  const int64_t block = node.Int("block_size", 0);
  if (block <= 0) return false;
  const int64_t size = Hint(node.Type(0).shape[*node.Axis(1)]);
  return size > block && size % block != 0;
}

// Gives each element its block's entry of `x`, which has the scale's shape.
Operand Spread(NodeView& node, Operand x) {
  const int64_t block = node.Int("block_size", 0);
  if (block <= 0) return x;
  const int64_t axis = *node.Axis(1);
  return node.Gather(x, node.Div(node.Iota(node.Type(0).shape[axis]), block),
                     axis);
}

// Between integers and the same numbers in float32, also for 4 bits. `op` is
// quantizeLinear or dequantizeLinear.
Operand Unscaled(NodeView& node, Op op, Operand x, DataType integers) {
  const Shape ones(node.TypeOf(x).rank(), 1);
  const auto one = [&](DataType type, int value) {
    return node.builder().Constant({type, ones}, std::vector{value});
  };
  return node.Apply(op, {x, one(DataType::kFloat32, 1), one(integers, 0)});
}

Operand AsFloats(NodeView& node, Operand x) {
  return Unscaled(node, Op::kDequantizeLinear, x, node.TypeOf(x).data_type);
}

absl::StatusOr<Operand> ZeroPoint(NodeView& node, const ValueType& type) {
  if (node.Has(2)) return node.InputAs(2, type.shape);
  if (!type.is_fixed()) return node.Full(type, 0);
  WELDNN_RETURN_IF_ERROR(node.Spend(type.fixed().byte_size()));
  WELDNN_ASSIGN_OR_RETURN(const Tensor zeros, Tensor::Zeros(type.fixed()));
  return node.builder().Constant(zeros);
}

absl::StatusOr<DataType> TypeAttribute(NodeView& node, std::string_view name,
                                       DataType fallback) {
  const int64_t type = node.Int(name, 0);
  return type == 0 ? fallback : ToDataType(type);
}

Outputs QuantizeLinear(NodeView& node) {
  node.Ignore("saturate");  // Of the 8-bit floating-point types.
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, ScaleShape(node));
  WELDNN_ASSIGN_OR_RETURN(
      const DataType type,
      TypeAttribute(node, "output_dtype", DataType::kUint8));
  WELDNN_ASSIGN_OR_RETURN(const DataType precision,
                          TypeAttribute(node, "precision", node.Declared(1)));
  WELDNN_ASSIGN_OR_RETURN(const Operand zero, ZeroPoint(node, {type, shape}));
  const Operand x = node.Cast(node.Input(0), precision);
  const Operand scale = node.Cast(node.InputAs(1, shape), precision);
  if (precision == DataType::kFloat32 && !HasShortBlock(node))
    return Output(node, node.Apply(Op::kQuantizeLinear, {x, scale, zero}));
  // WebNN's own would not round the quotient to float16, and so would find
  // another step near each tie.
  const Operand steps =
      node.Cast(node.Apply(Op::kRoundEven, {node.Div(x, Spread(node, scale))}),
                DataType::kFloat32);
  return Output(node,
                Unscaled(node, Op::kQuantizeLinear,
                         node.Add(steps, Spread(node, AsFloats(node, zero))),
                         node.TypeOf(zero).data_type));
}

Outputs DequantizeLinear(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, ScaleShape(node));
  WELDNN_ASSIGN_OR_RETURN(
      const DataType type,
      TypeAttribute(node, "output_dtype", node.Declared(1)));
  WELDNN_ASSIGN_OR_RETURN(const Operand zero,
                          ZeroPoint(node, {node.Type(0).data_type, shape}));
  if (!IsFloat(type)) return Unsupported("a result of ", type);
  // The scale may be too small for float16 where the product is not.
  const Operand x = node.Input(0);
  const Operand scale = node.InputAs(1, shape);
  Operand y = HasShortBlock(node)
                  ? node.Mul(node.Sub(AsFloats(node, x),
                                      Spread(node, AsFloats(node, zero))),
                             Spread(node, scale))
                  : node.Apply(Op::kDequantizeLinear, {x, scale, zero});
  if (type != node.Declared(1)) y = node.Cast(y, type);
  return Output(Declare(node, y, type));
}

// Rounds, adds the zero point, and saturates to the zero point's type.
Operand Quantized(NodeView& node, Operand x, Operand zero) {
  const DataType type = node.TypeOf(zero).data_type;
  x = node.Add(node.Apply(Op::kRoundEven, {x}),
               node.Cast(zero, DataType::kFloat32));
  return node.Cast(
      node.builder().Clamp(x, {Lowest(type), Highest(type), node.label()}),
      type);
}

Outputs DynamicQuantizeLinear(NodeView& node) {
  const Operand x = node.Input(0);
  const Ints axes = AxisRange(0, node.Type(0).rank());
  const Operand low = node.Binary(
      Op::kMin, node.Reduce(Op::kReduceMin, x, axes, /*keep=*/false), 0);
  const Operand high = node.Binary(
      Op::kMax, node.Reduce(Op::kReduceMax, x, axes, /*keep=*/false), 0);
  const Operand range = node.Sub(high, low);
  const Operand scale =
      node.Where(node.Equal(range, 0), 1, node.Div(range, 255));
  const Operand zero = Quantized(node, node.Div(node.Sub(0, low), scale),
                                 node.builder().Constant(DataType::kUint8, 0));
  return OutputList(node,
                    {Quantized(node, node.Div(x, scale), zero), scale, zero});
}

// A scale or zero point. A list of them runs along the axis that has
// `unit_axes` after it.
Operand Parameter(NodeView& node, int input, int unit_axes) {
  const ValueType& type = node.Type(input);
  if (type.element_count() == 1) return node.InputAs(input, {});
  Dims shape = type.shape;
  if (type.rank() == 1) shape.resize(1 + unit_axes, 1);
  return node.InputAs(input, shape);
}

// An 8-bit input less its zero point, as float32.
absl::StatusOr<Operand> Centered(NodeView& node, int input, int zero,
                                 int unit_axes) {
  const DataType type = node.Type(input).data_type;
  if (BitWidth(type) != 8) return Unsupported("an input of ", type);
  const Operand x = node.Cast(node.Input(input), DataType::kFloat32);
  if (!node.Has(zero)) return x;
  return node.Sub(
      x, node.Cast(Parameter(node, zero, unit_axes), DataType::kFloat32));
}

// WebNN multiplies only floats. Sums of this many products of numbers up to 255
// stay below 2^24, and so are exact in any order.
constexpr int64_t kExactTerms = 256;

// ExactProduct for an open depth, whose parts make one more batch axis.
Operand BatchOfParts(NodeView& node, Operand a, Operand b, const Dim& depth) {
  const Dim parts = CeilDiv(depth, kExactTerms);
  const Dim length = CeilDiv(depth, parts);
  const auto cut = [&](Operand x, int axis) {
    Dims shape = node.TypeOf(x).shape;
    shape[axis] = length;
    shape.insert(shape.begin() + axis, parts);
    return node.Reshape(node.Pad(x, axis, 0, parts * length - depth), shape);
  };
  const int last = node.TypeOf(a).rank() - 1;
  Ints parts_first = AxisRange(0, last + 2);
  std::swap(parts_first[last - 1], parts_first[last]);
  b = cut(b, node.TypeOf(b).rank() - 2);
  a = node.Transpose(cut(a, last), parts_first);
  const Operand sums =
      node.Cast(node.Apply(Op::kMatmul, {a, b}), DataType::kInt32);
  return node.Reduce(Op::kReduceSum, sums, {node.TypeOf(sums).rank() - 3},
                     /*keep=*/false);
}

// The int32 product of two results of Centered.
Operand ExactProduct(NodeView& node, Operand a, Operand b) {
  const ValueType left = node.TypeOf(a);
  const ValueType right = node.TypeOf(b);
  if (left.rank() < 2 || right.rank() < 2 ||
      !node.sizes().DemandEqual(left.shape.back(), right.shape.end()[-2],
                                "needs factors of one depth")) {
    return node.Apply(Op::kMatmul, {a, b});  // For its error.
  }
  const Dim& depth =
      left.shape.back().is_number() ? left.shape.back() : right.shape.end()[-2];
  if (!depth.is_number()) return BatchOfParts(node, a, b, depth);
  Operand sum;
  for (int64_t first = 0; first < depth.number(); first += kExactTerms) {
    const int64_t count = std::min(kExactTerms, depth.number() - first);
    const Operand part =
        node.Cast(node.Apply(Op::kMatmul,
                             {node.Slice(a, left.rank() - 1, first, count),
                              node.Slice(b, right.rank() - 2, first, count)}),
                  DataType::kInt32);
    sum = first == 0 ? part : node.Add(sum, part);
    if (!node.builder().status().ok()) break;
  }
  return sum;
}

// Where an operator has the operands of its product, the first being input 0.
struct Factors {
  int first_zero;
  int second;
  int second_zero;
};
constexpr Factors kInteger = {2, 1, 3};
constexpr Factors kLinear = {2, 3, 5};

absl::StatusOr<Operand> IntegerMatMul(NodeView& node, const Factors& at) {
  WELDNN_ASSIGN_OR_RETURN(const Operand a, Centered(node, 0, at.first_zero, 1));
  WELDNN_ASSIGN_OR_RETURN(const Operand b,
                          Centered(node, at.second, at.second_zero, 0));
  return MatrixProduct(node, a, b, ExactProduct);
}

// As a matrix product, since a fast convolution need not be exact.
absl::StatusOr<Operand> IntegerConv(NodeView& node, const Factors& at) {
  WELDNN_ASSIGN_OR_RETURN(const Dims input, node.ShapeOf(0, 3));
  WELDNN_ASSIGN_OR_RETURN(const Dims given, node.ShapeOf(at.second, 3));
  const Shape filter = node.sizes().Settle(given, "needs a fixed filter");
  const int64_t channels =
      node.sizes().Settle(input[1], "needs a fixed channel count");
  const int64_t groups = node.Int("group", 1);
  if (groups < 1 || filter[0] % groups != 0 || filter[1] * groups != channels) {
    return Invalid("the filter is ", given, ", which does not fit the input ",
                   input, " with group=", groups);
  }
  if (node.Has(at.first_zero) &&
      node.Type(at.first_zero).element_count() != 1) {
    return Invalid("the input must have one zero point");
  }
  WELDNN_ASSIGN_OR_RETURN(Operand x, Centered(node, 0, at.first_zero, 0));
  WELDNN_ASSIGN_OR_RETURN(const Operand w,
                          Centered(node, at.second, at.second_zero,
                                   node.Type(at.second).rank() - 1));
  WELDNN_ASSIGN_OR_RETURN(x, Unfold(node, x, at.second));
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  Dims shape = node.TypeOf(x).shape;
  shape.erase(shape.begin(), shape.begin() + 3);
  const int64_t terms = ElementCount(filter) / filter[0];
  const Operand y =
      ExactProduct(node, node.Reshape(w, {groups, filter[0] / groups, terms}),
                   node.Reshape(x, {input[0], groups, terms, Product(shape)}));
  shape.insert(shape.begin(), {input[0], filter[0]});
  return node.Reshape(y, shape);
}

template <absl::StatusOr<Operand> (*product)(NodeView&, const Factors&)>
Outputs Integer(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Operand y, product(node, kInteger));
  return Output(node, y);
}

// The end of a QLinear operator. `scale` is that of the second factor.
Outputs Requantize(NodeView& node, Operand sum, Operand scale) {
  scale =
      node.Div(node.Mul(Parameter(node, 1, 1), scale), Parameter(node, 6, 1));
  const Operand y = node.Mul(node.Cast(sum, DataType::kFloat32), scale);
  return Output(node, Quantized(node, y, Parameter(node, 7, 1)));
}

Outputs QLinearMatMul(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Operand sum, IntegerMatMul(node, kLinear));
  return Requantize(node, sum, Parameter(node, 4, 0));
}

Outputs QLinearConv(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Operand sum, IntegerConv(node, kLinear));
  const int spatial = node.Type(0).rank() - 2;
  if (node.Has(8)) sum = node.Add(sum, Parameter(node, 8, spatial));
  return Requantize(node, sum, Parameter(node, 4, spatial));
}

// The bytes of a known input as `rows` rows of unsigned numbers of `type`, cut
// to `columns`. 4-bit tensors can be neither reshaped nor sliced in a graph.
absl::StatusOr<Operand> Unpacked(NodeView& node, int input, DataType type,
                                 int64_t rows, int64_t columns) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor bytes, node.Known(input));
  const int64_t stride = RoundUp(columns, 8 / BitWidth(type));
  const Tensor padded{{type, {rows, stride}}, bytes.data};
  WELDNN_RETURN_IF_ERROR(CheckLimits(padded.type));
  if (bytes.type.data_type != DataType::kUint8) {
    return Unsupported("input ", input, " as ", bytes.type.data_type);
  }
  if (bytes.data.size() != padded.type.byte_size()) {
    return Invalid("input ", input, " is ", ToString(bytes.type),
                   ", but must hold ", ToString(padded.type));
  }
  if (stride == columns) return node.builder().Constant(padded);
  WELDNN_RETURN_IF_ERROR(node.Spend(8 * rows * columns));
  WELDNN_ASSIGN_OR_RETURN(Tensor cut, Tensor::Zeros({type, {rows, columns}}));
  for (int64_t i = 0; i < rows * columns; ++i) {
    cut.Set(i, padded.Get(i / columns * stride + i % columns));
  }
  return node.builder().Constant(cut);
}

// ONNX Runtime's product with weights that are quantized in blocks along K.
Outputs MatMulNBits(NodeView& node) {
  node.Ignore("accuracy_level");  // The least that is allowed.
  WELDNN_ASSIGN_OR_RETURN(const int64_t k, node.Required<int64_t>("K"));
  WELDNN_ASSIGN_OR_RETURN(const int64_t n, node.Required<int64_t>("N"));
  WELDNN_ASSIGN_OR_RETURN(const int64_t block,
                          node.Required<int64_t>("block_size"));
  const int64_t bits = node.Int("bits", 4);
  if (bits != 4 && bits != 8) return Unsupported("bits=", bits);
  if (node.Has(4)) return Unsupported("g_idx");
  if (std::min({k, n, block}) < 1 || std::max({k, n, block}) > kMaxDimension) {
    return Invalid("K, N and block_size must be from 1 to ", kMaxDimension);
  }
  const DataType type = bits == 4 ? DataType::kUint4 : DataType::kUint8;
  const int64_t blocks = CeilDiv(k, block);
  WELDNN_ASSIGN_OR_RETURN(Operand weights,
                          Unpacked(node, 1, type, n, blocks * block));
  Operand zero;
  if (node.Has(3)) {
    WELDNN_ASSIGN_OR_RETURN(zero, Unpacked(node, 3, type, n, blocks));
  } else {
    WELDNN_RETURN_IF_ERROR(node.Spend(8 * n * blocks));
    zero = node.builder().Constant(
        {type, {n, blocks}},
        std::vector<uint8_t>(n * blocks, bits == 4 ? 8 : 128));
  }
  weights = node.Apply(Op::kDequantizeLinear,
                       {weights, node.InputAs(2, {n, blocks}), zero});
  const Operand y =
      MatrixProduct(node, node.Input(0),
                    node.Transpose(node.Slice(weights, 1, 0, k), {1, 0}));
  return Output(node, node.Has(5) ? node.Add(y, node.Input(5)) : y);
}

constexpr Converter kConverters[] = {
    {"ConvInteger", 2, 4, Integer<IntegerConv>},
    {"DequantizeLinear", 2, 3, DequantizeLinear},
    {"DynamicQuantizeLinear", 1, 1, DynamicQuantizeLinear},
    {"MatMulInteger", 2, 4, Integer<IntegerMatMul>},
    {"QLinearConv", 8, 9, QLinearConv},
    {"QLinearMatMul", 8, 8, QLinearMatMul},
    {"QuantizeLinear", 2, 3, QuantizeLinear},
    // ONNX Runtime's quantizer emits these for 4-bit types before opset 21.
    {"com.microsoft.DequantizeLinear", 2, 3, DequantizeLinear},
    {"com.microsoft.QuantizeLinear", 2, 3, QuantizeLinear},
    {"com.microsoft.MatMulNBits", 3, 6, MatMulNBits},
};

}  // namespace

absl::Span<const Converter> QuantizationConverters() { return kConverters; }

}  // namespace weldnn::onnx
