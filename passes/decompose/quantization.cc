#include "passes/decompose/quantization.h"

#include "base/element.h"
#include "passes/decompose/elementwise.h"
#include "passes/decompose/movement.h"

namespace weldnn::decompose {
namespace {

// The cheapest type in which adding a zero point of `type` is exact.
DataType Exact(DataType type) {
  return BitWidth(type) <= 16 ? DataType::kFloat32 : DataType::kInt64;
}

}  // namespace

Term QuantizeLinear(const Call& call) {
  const auto& [type, shape] = call.results.front();
  const Term scale = Stretch(call.operand(1), shape);
  const Term zero_point = Stretch(call.operand(2).Cast(Exact(type)), shape);
  Term steps = Apply(prim::Opcode::kRoundEven, call.operand(0) / scale);
  if (Exact(type) == DataType::kInt64) {
    // Far enough out to saturate, and near enough that the sum cannot wrap. NaN
    // becomes 0 in the end, as it does in the other types.
    constexpr double kFar = 0x1p34;
    steps = Select(IsNaN(steps), 0 - zero_point,
                   Clamp(steps, -kFar, kFar).Cast(DataType::kInt64));
  }
  const auto* splat = zero_point.node().As<prim::Splat>();
  const bool is_zero = splat != nullptr && splat->value.As<double>() == 0;
  const Term sum = is_zero ? steps : steps + zero_point;
  // The cast of a float to 8 or 16 bits saturates by itself.
  return BitWidth(type) == 8 || BitWidth(type) == 16
             ? sum
             : Clamp(sum, Lowest(type), Highest(type));
}

Term DequantizeLinear(const Call& call) {
  const Term x = call.operand(0);
  const DataType exact = Exact(x.data_type());
  const Term zero_point = Stretch(call.operand(2).Cast(exact), x.shape());
  return (x.Cast(exact) - zero_point).Cast(DataType::kFloat32) *
         Stretch(call.operand(1), x.shape());
}

DataType Unpacked(DataType type) {
  if (BitWidth(type) != 4) return type;
  return IsSigned(type) ? DataType::kInt8 : DataType::kUint8;
}

Term UnpackNibbles(Term bytes, const ValueType& type) {
  return bytes
      .Sibling(
          bytes.builder().FromFields(bytes.id(), {0}, Unpacked(type.data_type)))
      .Slice(0, 0, type.element_count())
      .Reshape(type.shape);
}

Term PackNibbles(Term x) {
  return x.Sibling(
      x.builder().ToFields(x.Flatten().id(), {0}, DataType::kUint8));
}

}  // namespace weldnn::decompose
