// Quantizing and dequantizing.

#include <string_view>

#include "base/arithmetic.h"
#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/quantized/quantized.h"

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

Outputs DynamicQuantizeLinear(NodeView& node) {
  const auto [y, scale, zero] = QuantizeDynamically(node, node.Input(0));
  return OutputList(node, {y, scale, zero});
}

constexpr Converter kConverters[] = {
    {"DequantizeLinear", 2, 3, DequantizeLinear},
    {"DynamicQuantizeLinear", 1, 1, DynamicQuantizeLinear},
    {"QuantizeLinear", 2, 3, QuantizeLinear},
    // ONNX Runtime's quantizer emits these for 4-bit types before opset 21.
    {"com.microsoft.DequantizeLinear", 2, 3, DequantizeLinear},
    {"com.microsoft.QuantizeLinear", 2, 3, QuantizeLinear},
};

}  // namespace

absl::Span<const Converter> QuantizationConverters() { return kConverters; }

}  // namespace weldnn::onnx
