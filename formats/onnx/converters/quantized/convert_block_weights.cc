// ONNX Runtime's operators on weights that are quantized in blocks.

#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/quantized/quantized.h"

namespace weldnn::onnx {
namespace {

// The narrowest type that holds them.
DataType TypeOfBits(int64_t bits) {
  return bits == 8 ? DataType::kUint8 : DataType::kUint4;
}

absl::StatusOr<int64_t> ReadBits(NodeView& node) {
  const int64_t bits = node.Int("bits", 4);
  if (bits == 2 || bits == 4 || bits == 8) return bits;
  return Unsupported("bits=", bits);
}

// The bytes of a known input as unsigned numbers of `shape`, each row of which
// starts a byte. 4-bit tensors can be neither reshaped nor sliced in a graph.
absl::StatusOr<Operand> Unpacked(NodeView& node, int input, int64_t bits,
                                 const Shape& shape) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor bytes, node.Known(input));
  const TensorType type = {TypeOfBits(bits), shape};
  WELDNN_RETURN_IF_ERROR(CheckLimits(type));
  if (bytes.type.data_type != DataType::kUint8)
    return Unsupported("input ", input, " as ", bytes.type.data_type);
  const int64_t columns = shape.back();
  const int64_t rows = type.element_count() / columns;
  const int64_t row_bytes = CeilDiv(columns * bits, 8);
  if (bytes.data.size() != rows * row_bytes) {
    return Invalid("input ", input, " is ", ToString(bytes.type),
                   ", but must hold ", ToString(shape), " of ", bits, " bits");
  }
  if (8 * row_bytes == columns * BitWidth(type.data_type) && bits > 2)
    return node.builder().Constant(Tensor{type, bytes.data});
  WELDNN_RETURN_IF_ERROR(node.Spend(2 * rows * columns));
  WELDNN_ASSIGN_OR_RETURN(Tensor numbers, Tensor::Zeros(type));
  std::byte* packed = numbers.data.mutable_data();
  for (int64_t row = 0, i = 0; row < rows; ++row) {
    const std::byte* from = bytes.data.data() + row * row_bytes;
    for (int64_t bit = 0; bit < columns * bits; bit += bits, ++i) {
      const std::byte number =
          from[bit / 8] >> bit % 8 & static_cast<std::byte>((1 << bits) - 1);
      packed[i / 2] |= number << i % 2 * 4;
    }
  }
  return node.builder().Constant(numbers);
}

// The input's, or else the middle of the range.
absl::StatusOr<Operand> ZeroPoints(NodeView& node, int input, int64_t bits,
                                   const Shape& shape) {
  if (node.Has(input)) return Unpacked(node, input, bits, shape);
  return node.builder().Constant({TypeOfBits(bits), Shape(shape.size(), 1)},
                                 std::vector{1 << (bits - 1)});
}

// Gives each element along an axis the scale and the zero point of the block
// that `blocks` names. All are floats.
Operand Dequantized(NodeView& node, Operand x, Operand scales, Operand zeros,
                    Operand blocks, int64_t axis) {
  const Dims shape = node.TypeOf(scales).shape;
  const auto spread = [&](Operand each) {
    return node.Gather(node.Expand(each, shape), blocks, axis);
  };
  return node.Mul(node.Sub(x, spread(zeros)), spread(scales));
}

// The weights as [N, K], and maybe more of a last block.
absl::StatusOr<Operand> Matrix(NodeView& node, int64_t k, int64_t n,
                               int64_t block) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t bits, ReadBits(node));
  const int64_t blocks = CeilDiv(k, block);
  WELDNN_ASSIGN_OR_RETURN(const Operand numbers,
                          Unpacked(node, 1, bits, {n, blocks * block}));
  const Operand scales = node.InputAs(2, {n, blocks});
  const bool has_floats = node.Has(3) && IsFloat(node.Type(3).data_type);
  WELDNN_ASSIGN_OR_RETURN(Operand zeros,
                          has_floats ? node.InputAs(3, {n, blocks})
                                     : ZeroPoints(node, 3, bits, {n, blocks}));
  if (!has_floats) zeros = AsFloats(node, zeros);
  if (node.Has(4)) {
    WELDNN_RETURN_IF_ERROR(CheckIndices(node, 4, {blocks}));
    WELDNN_RETURN_IF_ERROR(node.ShapeOf(4, 1, 1).status());
    const Operand owners =
        node.Pad(node.Slice(node.Input(4), 0, 0, k), 0, 0, blocks * block - k);
    return Dequantized(node, AsFloats(node, numbers), scales, zeros, owners, 1);
  }
  // These stay cheap enough for a kernel to widen the weights as it goes.
  const auto by_blocks = [&](Operand x) {
    if (node.TypeOf(x).element_count() == 1) return x;
    return node.Reshape(
        node.Expand(node.Reshape(x, {n, blocks, 1}), {n, blocks, block}),
        {n, blocks * block});
  };
  return node.Mul(node.Sub(AsFloats(node, numbers), by_blocks(zeros)),
                  by_blocks(scales));
}

// `x`, filled up to whole blocks along its last axis, in which each number is
// rounded to a 127th of the largest. The compiler then multiplies those steps.
Operand RoundedByBlocks(NodeView& node, Operand x, int64_t k, int64_t block) {
  const int64_t blocks = CeilDiv(k, block);
  Dims shape = node.TypeOf(x).shape;
  x = node.Pad(x, std::ssize(shape) - 1, 0, blocks * block - k);
  shape.pop_back();
  x = node.Reshape(x, {Product(shape), blocks, block});
  const Operand largest =
      node.Reduce(Op::kReduceMax, node.Apply(Op::kAbs, {x}), {2});
  // A block of zeros gives NaN, which a cast makes 0.
  const Operand steps = node.Cast(
      node.Apply(Op::kRoundEven, {node.Mul(x, node.Div(127, largest))}),
      DataType::kInt8);
  shape.push_back(blocks * block);
  return node.Reshape(node.Mul(AsFloats(node, steps), node.Div(largest, 127)),
                      shape);
}

Outputs MatMulNBits(NodeView& node) {
  // The other levels ask for float32, float16 or bfloat16, and get float32.
  constexpr int64_t kInt8Level = 4;
  const bool allows_int8 = node.Int("accuracy_level", 0) == kInt8Level;
  if (node.Flag("weight_prepacked")) return Unsupported("weight_prepacked");
  WELDNN_ASSIGN_OR_RETURN(const int64_t k, node.Required<int64_t>("K"));
  WELDNN_ASSIGN_OR_RETURN(const int64_t n, node.Required<int64_t>("N"));
  WELDNN_ASSIGN_OR_RETURN(const int64_t block,
                          node.Required<int64_t>("block_size"));
  if (std::min({k, n, block}) < 1 || std::max({k, n, block}) > kMaxDimension) {
    return Invalid("K, N and block_size must be from 1 to ", kMaxDimension);
  }
  WELDNN_ASSIGN_OR_RETURN(const Operand weights, Matrix(node, k, n, block));
  WELDNN_ASSIGN_OR_RETURN(const Dims given, node.ShapeOf(0, 1));
  const bool rounds =
      allows_int8 && block % 16 == 0 && !node.Has(4) &&
      node.sizes().Settle(given.back(), "needs a fixed depth") == k;
  const Operand y =
      rounds
          ? MatrixProduct(node, RoundedByBlocks(node, node.Input(0), k, block),
                          node.Transpose(weights, {1, 0}))
          : MatrixProduct(node, node.Input(0),
                          node.Transpose(node.Slice(weights, 1, 0, k), {1, 0}));
  return Output(node, node.Has(5) ? node.Add(y, node.Input(5)) : y);
}

// Only the entries that are gathered are widened. One that is out of range
// gives zeros.
Outputs GatherBlockQuantized(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims given, node.ShapeOf(0, 2));
  WELDNN_ASSIGN_OR_RETURN(const int64_t bits, ReadBits(node));
  const int rank = node.Type(0).rank();
  WELDNN_ASSIGN_OR_RETURN(const int64_t along,
                          ResolveAxis(node.Int("gather_axis", 0), rank));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis,
                          ResolveAxis(node.Int("quantize_axis", 1), rank));
  const int64_t block = node.Int("block_size", 128);
  if (block < 1) return Unsupported("block_size=", block);
  if (along == axis) return Unsupported("gathering along the blocks");

  const bool is_packed = node.Type(0).data_type == DataType::kUint8;
  if (!is_packed && bits != BitWidth(node.Type(0).data_type))
    return Unsupported("bits=", bits, " with data of ", node.Type(0).data_type);
  Shape shape = node.sizes().Settle(given, "needs a fixed table");
  if (is_packed) shape.back() *= 8 / bits;
  Shape blocks = shape;
  blocks[axis] = CeilDiv(shape[axis], block);
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, blocks));
  WELDNN_ASSIGN_OR_RETURN(
      const Operand numbers,
      is_packed ? Unpacked(node, 0, bits, shape) : node.Input(0));
  WELDNN_ASSIGN_OR_RETURN(const Operand zeros,
                          is_packed ? ZeroPoints(node, 3, bits, blocks)
                          : node.Has(3)
                              ? node.Input(3)
                              : node.builder().Constant(DataType::kInt8, 0));

  const Operand indices = node.Cast(node.Input(1), DataType::kInt64);
  const auto picked = [&](Operand x, const Shape& whole) {
    if (!IsFloat(node.TypeOf(x).data_type)) x = AsFloats(node, x);
    return node.Gather(node.Expand(x, whole), indices, along);
  };
  const Dims list = node.Type(1).shape;
  const Operand y = Dequantized(
      node, picked(numbers, shape), picked(node.Input(2), blocks),
      picked(zeros, blocks), node.Div(node.Iota(shape[axis]), block),
      axis < along ? axis : axis + std::ssize(list) - 1);
  Dims column = list;
  column.resize(list.size() + rank - 1 - along, 1);
  const Operand index = node.Reshape(indices, column);
  const Operand is_inside =
      node.Binary(Op::kLogicalAnd, node.Less(-shape[along] - 1, index),
                  node.Less(index, shape[along]));
  return Output(Declare(node, node.Where(is_inside, y, 0), node.Declared(2)));
}

constexpr Converter kConverters[] = {
    {"com.microsoft.GatherBlockQuantized", 3, 4, GatherBlockQuantized},
    {"com.microsoft.MatMulNBits", 3, 6, MatMulNBits},
};

}  // namespace

absl::Span<const Converter> BlockWeightConverters() { return kConverters; }

}  // namespace weldnn::onnx
