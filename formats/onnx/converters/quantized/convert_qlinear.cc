// ONNX Runtime's quantized operators, each as a standard one between
// dequantizing and quantizing. The passes find their integer products again.

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/quantized/quantized.h"

namespace weldnn::onnx {
namespace {

// A scale or a zero point, at the rank of `x`. A list of them runs along `axis`
// from the end, and a table of a lower rank also along the first axis.
Operand Aligned(NodeView& node, int input, Operand x, int axis) {
  const ValueType& given = node.Type(input);
  Dims shape(node.TypeOf(x).rank(), 1);
  if (given.rank() > 1 && given.rank() == std::ssize(shape))
    return node.Input(input);
  if (given.element_count() != 1 && std::ssize(shape) >= axis) {
    shape.end()[-axis] = given.shape.back();
    if (given.rank() > 1) shape.front() = given.shape.front();
  }
  return node.InputAs(input, shape);
}

// `op` is quantizeLinear or dequantizeLinear. Without a `scale` that is 1, and
// without the input `zero`, the zero point is a 0 of `type`.
Operand Rescaled(NodeView& node, Op op, Operand x, std::optional<int> scale,
                 int zero, DataType type, int axis = 1) {
  Operand scales =
      scale
          ? Aligned(node, *scale, x, axis)
          : node.Full({DataType::kFloat32, Dims(node.TypeOf(x).rank(), 1)}, 1);
  if (!node.Has(zero))
    return node.Apply(
        op, {x, scales, node.Full({type, node.TypeOf(scales).shape}, 0)});
  const Operand zeros = Aligned(node, zero, x, axis);
  if (node.TypeOf(scales).element_count() == 1)
    scales = node.Expand(scales, node.TypeOf(zeros).shape);
  return node.Apply(op,
                    {x, scales, node.Expand(zeros, node.TypeOf(scales).shape)});
}

Operand Real(NodeView& node, int input, std::optional<int> scale, int zero,
             int axis = 1) {
  return Rescaled(node, Op::kDequantizeLinear, node.Input(input), scale, zero,
                  node.Type(input).data_type, axis);
}

// For an input that its scale and its zero point follow.
Operand Real(NodeView& node, int input) {
  return Real(node, input, input + 1, input + 2);
}

// Gives `y` the type of the input `like`.
Outputs Requantized(NodeView& node, Operand y, int scale, int like = 0) {
  return Output(node, Rescaled(node, Op::kQuantizeLinear, y, scale, scale + 1,
                               node.Type(like).data_type));
}

absl::Status Needs(NodeView& node, const std::vector<int>& inputs) {
  for (const int input : inputs) {
    if (!node.Has(input)) return Invalid("input ", input, " is missing");
  }
  return absl::OkStatus();
}

template <Op op>
Outputs Binary(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(Needs(node, {3, 4, 6}));
  return Requantized(node, node.Binary(op, Real(node, 0), Real(node, 3)), 6);
}

Outputs Unary(NodeView& node, std::string_view op) {
  WELDNN_RETURN_IF_ERROR(Needs(node, {3}));
  WELDNN_ASSIGN_OR_RETURN(const Operand y,
                          ConvertAs(op, node, {Real(node, 0)}));
  return Requantized(node, y, 3);
}

Outputs Sigmoid(NodeView& node) { return Unary(node, "Sigmoid"); }

Outputs LeakyRelu(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(Needs(node, {3}));
  const LeakyReluOptions options = {node.Float("alpha", 0.01), node.label()};
  return Requantized(node, node.builder().LeakyRelu(Real(node, 0), options), 3);
}

// It has an opset of its own, and whatever that is, the last axis by default.
Outputs Softmax(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(Needs(node, {3}));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(-1));
  const Dims& given = node.Type(0).shape;
  Dims shape = given;
  if (node.Int("opset", node.opset()) < 13) {
    shape[axis] = Product(Dims(shape.begin() + axis, shape.end()));
    shape.resize(axis + 1);
  }
  const Operand y = node.builder().Softmax(node.Reshape(Real(node, 0), shape),
                                           axis, {node.label()});
  return Requantized(node, node.Reshape(y, given), 3);
}

Outputs Pool(NodeView& node, std::string_view op) {
  if (!node.Flag("channels_last")) return Unary(node, op);
  WELDNN_RETURN_IF_ERROR(Needs(node, {3}));
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(0, 3));
  Ints forth = AxisRange(0, std::ssize(shape));
  Ints back = forth;
  std::rotate(forth.begin() + 1, forth.end() - 1, forth.end());
  std::rotate(back.begin() + 1, back.begin() + 2, back.end());
  WELDNN_ASSIGN_OR_RETURN(
      const Operand y,
      ConvertAs(op, node, {node.Transpose(Real(node, 0), forth)}));
  return Requantized(node, node.Transpose(y, back), 3);
}

Outputs AveragePool(NodeView& node) {
  if (const int64_t mode = node.Int("ceil_mode", 0); mode != 0 && mode != 1)
    return Unsupported("ceil_mode=", mode);
  return Pool(node, "AveragePool");
}

Outputs GlobalAveragePool(NodeView& node) {
  return Pool(node, "GlobalAveragePool");
}

// Each part is quantized by itself, so that only bytes are joined.
Outputs Concat(NodeView& node) {
  if (node.input_count() % 3 != 2)
    return Invalid("each tensor needs a scale and a zero point");
  std::vector<std::optional<Operand>> parts;
  for (int input = 2; input < node.input_count(); input += 3) {
    parts.emplace_back(Rescaled(node, Op::kQuantizeLinear, Real(node, input), 0,
                                1, node.Type(input).data_type));
  }
  WELDNN_ASSIGN_OR_RETURN(const Operand y, ConvertAs("Concat", node, parts));
  return Output(node, y);
}

Outputs Where(NodeView& node) {
  return Requantized(
      node, node.Where(node.Input(0), Real(node, 1), Real(node, 4)), 7, 1);
}

// Its bias counts in the units of the sums.
Outputs Gemm(NodeView& node) {
  if (node.Has(7) != node.Has(8))
    return Invalid("y_scale and y_zero_point must be given together");
  const Operand b = Real(node, 3, 4, 5, node.Flag("transB") ? 2 : 1);
  WELDNN_ASSIGN_OR_RETURN(Operand y,
                          ConvertAs("Gemm", node, {Real(node, 0), b}));
  if (node.Has(6)) {
    const Operand unit = node.Mul(node.Mul(node.Input(1), node.Input(4)),
                                  node.Float("alpha", 1));
    y = node.Add(y, node.Mul(AsFloats(node, node.Input(6)), unit));
  }
  return node.Has(7) ? Requantized(node, y, 7) : Output(node, y);
}

std::optional<int> TakeFirst(std::vector<int>& inputs,
                             absl::FunctionRef<bool(int)> suits) {
  const auto found = std::ranges::find_if(inputs, suits);
  if (found == inputs.end()) return std::nullopt;
  const int input = *found;
  inputs.erase(found);
  return input;
}

// The product of `a` and the input 1. ONNX Runtime's optimizer takes any
// factors of an integer product for its `scales`, so they broadcast as its
// result does. One that differs at most from column to column goes with the
// weights.
Outputs ScaledProduct(NodeView& node, Operand a, std::vector<int> scales,
                      int zero, int bias) {
  const int rank = node.Type(1).rank();
  const auto suits_weights = [&](int scale) {
    const ValueType& type = node.Type(scale);
    return type.rank() == 0 || (rank > 1 && type.rank() <= rank &&
                                type.element_count() == type.shape.back());
  };
  const std::optional<int> own = TakeFirst(scales, suits_weights);
  Operand y = MatrixProduct(node, a, Real(node, 1, own, zero));
  for (const int scale : scales) y = node.Mul(y, node.Input(scale));
  return Output(node, node.Has(bias) ? node.Add(y, node.Input(bias)) : y);
}

Outputs MatMulIntegerToFloat(NodeView& node) {
  constexpr int kZero = 4;
  if (node.Has(kZero) && node.Type(kZero).element_count() != 1)
    return Unsupported("more than one a_zero_point");
  std::vector scales = {2, 3};
  const std::optional<int> own = TakeFirst(
      scales, [&](int scale) { return node.Type(scale).element_count() == 1; });
  return ScaledProduct(node, Real(node, 0, own, kZero), scales, 5, 6);
}

Outputs DynamicQuantizeMatMul(NodeView& node) {
  const auto [x, scale, zero] = QuantizeDynamically(node, node.Input(0));
  const Dims ones(node.Type(0).rank(), 1);
  const Operand a =
      node.Apply(Op::kDequantizeLinear,
                 {x, node.Reshape(scale, ones), node.Reshape(zero, ones)});
  return ScaledProduct(node, a, {2}, 3, 4);
}

Outputs Attention(NodeView& node) {
  return ConvertAllAs("com.microsoft.Attention", node,
                      {Real(node, 0, 3, 6), Real(node, 1, 4, 7), node.Input(2),
                       node.OptionalInput(5), node.OptionalInput(8)});
}

// Only the weights are quantized here. ONNX Runtime also rounds the input and
// each step's state.
Outputs DynamicQuantizeLstm(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(Needs(node, {8, 10}));
  std::vector<std::optional<Operand>> inputs;
  for (int input = 0; input < 8; ++input)
    inputs.push_back(node.OptionalInput(input));
  for (const int input : {1, 2}) {
    const int scale = 6 + 2 * input;
    // A list has one for each direction.
    const int axis = node.Type(scale).rank() == 1 ? 3 : 1;
    inputs[input] =
        node.Transpose(Real(node, input, scale, scale + 1, axis), {0, 2, 1});
  }
  return ConvertAllAs("LSTM", node, inputs);
}

constexpr Converter kConverters[] = {
    {"com.microsoft.DynamicQuantizeLSTM", 3, 12, DynamicQuantizeLstm},
    {"com.microsoft.DynamicQuantizeMatMul", 3, 5, DynamicQuantizeMatMul},
    {"com.microsoft.MatMulIntegerToFloat", 4, 7, MatMulIntegerToFloat},
    {"com.microsoft.QAttention", 5, 9, Attention},
    {"com.microsoft.QGemm", 6, 9, Gemm},
    {"com.microsoft.QLinearAdd", 2, 8, Binary<Op::kAdd>},
    {"com.microsoft.QLinearAveragePool", 2, 5, AveragePool},
    {"com.microsoft.QLinearConcat", 5, kVariadic, Concat},
    {"com.microsoft.QLinearGlobalAveragePool", 5, 5, GlobalAveragePool},
    {"com.microsoft.QLinearLeakyRelu", 2, 5, LeakyRelu},
    {"com.microsoft.QLinearMul", 2, 8, Binary<Op::kMul>},
    {"com.microsoft.QLinearSigmoid", 2, 5, Sigmoid},
    {"com.microsoft.QLinearSoftmax", 2, 5, Softmax},
    {"com.microsoft.QLinearWhere", 9, 9, Where},
};

}  // namespace

absl::Span<const Converter> QLinearConverters() { return kConverters; }

}  // namespace weldnn::onnx
