#include "formats/onnx/converters/quantized/quantized.h"

#include <vector>

#include "formats/onnx/converters/node_view.h"

namespace weldnn::onnx {

Quantized QuantizeDynamically(Emitter& e, Operand x) {
  const Ints axes = AxisRange(0, e.TypeOf(x).rank());
  const auto bound = [&](Op reduction, Op op) {
    return e.Binary(op, e.Reduce(reduction, x, axes, /*keep=*/false), 0);
  };
  const Operand low = bound(Op::kReduceMin, Op::kMin);
  const Operand range = e.Sub(bound(Op::kReduceMax, Op::kMax), low);
  const Operand scale = e.Where(e.Equal(range, 0), 1, e.Div(range, 255));
  const Operand zero = Rounded(e, e.Div(e.Sub(0, low), scale),
                               e.builder().Constant(DataType::kUint8, 0));
  return {Rounded(e, e.Div(x, scale), zero), scale, zero};
}

Operand Rounded(Emitter& e, Operand steps, Operand zero) {
  return e.Cast(
      e.Add(e.Apply(Op::kRoundEven, {steps}), e.Cast(zero, DataType::kFloat32)),
      e.TypeOf(zero).data_type);
}

Operand Unscaled(Emitter& e, Op op, Operand x, DataType integers) {
  const Shape ones(e.TypeOf(x).rank(), 1);
  const auto one = [&](DataType type, int value) {
    return e.builder().Constant({type, ones}, std::vector{value});
  };
  return e.Apply(op, {x, one(DataType::kFloat32, 1), one(integers, 0)});
}

Operand AsFloats(Emitter& e, Operand x) {
  const DataType type = e.TypeOf(x).data_type;
  return BitWidth(type) == 4 ? Unscaled(e, Op::kDequantizeLinear, x, type)
                             : e.Cast(x, DataType::kFloat32);
}

}  // namespace weldnn::onnx
