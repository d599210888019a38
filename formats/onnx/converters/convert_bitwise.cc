// Operators on the bits of integers, which WebNN has to do by arithmetic.

#include <algorithm>
#include <string>
#include <vector>

#include "base/element.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// The first `count` of them.
Operand PowersOfTwo(NodeView& node, DataType type, int count) {
  std::vector<uint64_t> powers(count);
  for (int i = 0; i < count; ++i) powers[i] = uint64_t{1} << i;
  return node.builder().Constant({type, {count}}, powers);
}

Outputs BitShift(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const auto direction,
                          node.Required<std::string>("direction"));
  if (direction != "LEFT" && direction != "RIGHT") {
    return Unsupported("direction=", direction);
  }
  const DataType type = node.Type(0).data_type;
  if (IsFloat(type)) return Unsupported("a shift of ", type);
  const DataType word =
      BitWidth(type) == 64 ? DataType::kUint64 : DataType::kUint32;
  // A negative amount becomes a large one.
  const Operand amount = node.Cast(node.Input(1), word);
  const Operand power = node.Gather(PowersOfTwo(node, word, BitWidth(type)),
                                    node.Cast(amount, DataType::kInt64), 0);
  const auto shift = [&](Op op, Operand x) {
    x = node.Binary(op, node.Cast(x, word), power);
    return node.Cast(node.Where(node.Less(amount, BitWidth(type)), x, 0), type);
  };
  const Operand x = node.Input(0);
  if (direction == "LEFT") return Output(node, shift(Op::kMul, x));
  if (!IsSigned(type)) return Output(node, shift(Op::kDiv, x));
  // Ones come in where the bits are flipped before and after.
  const auto flip = [&](Operand y) {
    return node.Where(node.Less(x, 0), node.Sub(-1, y), y);
  };
  return Output(node, flip(shift(Op::kDiv, flip(x))));
}

Outputs BitwiseNot(NodeView& node) {
  const DataType type = node.Type(0).data_type;
  if (IsFloat(type)) return Unsupported("an input of ", type);
  return Output(node, node.Sub(IsSigned(type) ? Number(-1) : Highest(type),
                               node.Input(0)));
}

// Spreads the bits along a new last axis, for the logical operator `op`.
template <Op op>
Outputs Bitwise(NodeView& node) {
  const DataType type = node.Type(0).data_type;
  if (IsFloat(type)) return Unsupported("an input of ", type);
  const DataType word =
      BitWidth(type) == 64 ? DataType::kUint64 : DataType::kUint32;
  const Operand powers = PowersOfTwo(node, word, BitWidth(type));
  const auto bits = [&](int input) {
    Dims shape = node.Type(input).shape;
    shape.push_back(1);
    const Operand x =
        node.Div(node.Cast(node.InputAs(input, shape), word), powers);
    return node.Cast(node.Sub(x, node.Mul(node.Div(x, 2), 2)),
                     DataType::kUint8);
  };
  const Operand combined = node.Cast(node.Apply(op, {bits(0), bits(1)}), word);
  const int last = std::max(node.Type(0).rank(), node.Type(1).rank());
  const Operand sum = node.Reduce(Op::kReduceSum, node.Mul(combined, powers),
                                  {last}, /*keep=*/false);
  return Output(node, node.Cast(sum, type));
}

constexpr Converter kConverters[] = {
    {"BitShift", 2, 2, BitShift},
    {"BitwiseAnd", 2, 2, Bitwise<Op::kLogicalAnd>},
    {"BitwiseNot", 1, 1, BitwiseNot},
    {"BitwiseOr", 2, 2, Bitwise<Op::kLogicalOr>},
    {"BitwiseXor", 2, 2, Bitwise<Op::kLogicalXor>},
};

}  // namespace

absl::Span<const Converter> BitwiseConverters() { return kConverters; }

}  // namespace weldnn::onnx
