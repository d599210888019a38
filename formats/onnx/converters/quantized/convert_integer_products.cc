// The standard convolutions and matmuls of bytes. Their factors, less the zero
// points, are int16, whose products are summed in int32.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/quantized/quantized.h"

namespace weldnn::onnx {
namespace {

// A scale or zero point. A list of them runs along the axis that has
// `unit_axes` after it.
Operand Parameter(NodeView& node, int input, int unit_axes) {
  const ValueType& type = node.Type(input);
  if (type.element_count() == 1) return node.InputAs(input, {});
  Dims shape = type.shape;
  if (type.rank() == 1) shape.resize(1 + unit_axes, 1);
  return node.InputAs(input, shape);
}

// Whether the input is absent, or known to be all zeros.
bool IsZero(NodeView& node, int input) {
  if (!node.Has(input)) return true;
  const std::optional<Buffer>& known = node.Bound(input).known;
  return known && std::all_of(known->data(), known->data() + known->size(),
                              [](std::byte x) { return x == std::byte{0}; });
}

absl::StatusOr<Operand> Centered(NodeView& node, int input, int zero,
                                 int unit_axes) {
  const DataType type = node.Type(input).data_type;
  if (BitWidth(type) != 8) return Unsupported("an input of ", type);
  if (node.Has(zero) && node.Type(zero).data_type != type)
    return Invalid("the zero point of ", type, " is ", node.Type(zero));
  const Operand x = node.Cast(node.Input(input), DataType::kInt16);
  if (IsZero(node, zero)) return x;
  return node.Sub(
      x, node.Cast(Parameter(node, zero, unit_axes), DataType::kInt16));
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
  return MatrixProduct(node, a, b, [](NodeView& e, Operand x, Operand y) {
    return e.Apply(Op::kMatmul, {x, y});
  });
}

absl::StatusOr<Operand> IntegerConv(NodeView& node, const Factors& at) {
  WELDNN_ASSIGN_OR_RETURN(const Dims filter, node.ShapeOf(at.second, 3));
  if (node.Has(at.first_zero) &&
      node.Type(at.first_zero).element_count() != 1) {
    return Invalid("the input must have one zero point");
  }
  WELDNN_ASSIGN_OR_RETURN(const Operand x, Centered(node, 0, at.first_zero, 0));
  WELDNN_ASSIGN_OR_RETURN(const Operand w,
                          Centered(node, at.second, at.second_zero,
                                   static_cast<int>(filter.size()) - 1));
  return ConvertAs("Conv", node, {x, w});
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
  return Output(node, Rounded(node, y, Parameter(node, 7, 1)));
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

constexpr Converter kConverters[] = {
    {"ConvInteger", 2, 4, Integer<IntegerConv>},
    {"MatMulInteger", 2, 4, Integer<IntegerMatMul>},
    {"QLinearConv", 8, 9, QLinearConv},
    {"QLinearMatMul", 8, 8, QLinearMatMul},
};

}  // namespace

absl::Span<const Converter> IntegerProductConverters() { return kConverters; }

}  // namespace weldnn::onnx
