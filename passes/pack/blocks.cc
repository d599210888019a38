#include "passes/pack/blocks.h"

#include <numeric>

#include "graph/prim/contraction.h"
#include "passes/common/rewrite.h"
#include "passes/pack/panels.h"
#include "passes/pack/ranges.h"
#include "passes/pack/through_views.h"
#include "passes/schedule/tiling.h"

namespace weldnn::passes {
namespace {

using enum DataType;
using prim::Id;
using prim::Opcode;

// Beyond the longest, float32 would not hold a block's sum exactly. Below the
// shortest, scaling costs what integers gain.
constexpr int64_t kLongest = 512;
constexpr int64_t kShortest = 16;

// (numbers − zero) · scale, all of one shape.
struct Dequantized {
  Id numbers;
  Id zero;
  Id scale;
};

std::optional<Dequantized> TermsOf(prim::Builder& b, Id x) {
  const auto product = OperandsOf(b, x, Opcode::kMul);
  const auto terms = product ? AsCentered(b, product->front()) : std::nullopt;
  if (!terms) return std::nullopt;
  return Dequantized{terms->bytes, terms->zero, product->back()};
}

// 0 if there is none.
int64_t BlockLength(const prim::Builder& b, const Dequantized& input,
                    const Dequantized& weights) {
  const int64_t run = std::gcd(
      RunLength(b, input.scale, 1),
      std::gcd(RunLength(b, weights.scale, 0), RunLength(b, weights.zero, 0)));
  int64_t length = kLongest;
  while (length > 0 && run % length != 0) length -= kShortest;
  return length;
}

// What the quickest instruction for weights of so many bits multiplies.
prim::Factors FactorsFor(int bits, const Target& target) {
  for (const DataType weights : {kInt8, kUint8, kUint4}) {
    const DotInstruction* dot = target.FindDot(kInt8, weights);
    if (bits <= BitWidth(weights) && dot != nullptr &&
        dot->sums != DotInstruction::Sums::kSaturating)
      return {kInt8, weights};
  }
  return {kInt16, kInt16};
}

}  // namespace

std::optional<Id> PackBlocks(prim::Builder& b, const prim::Node& matmul,
                             const Target& target,
                             absl::FunctionRef<Id(int64_t panel)> pack) {
  if (matmul.type.rank() != 2 || !target.MultipliesIntegers())
    return std::nullopt;
  const std::optional<Dequantized> input = TermsOf(b, matmul.operands[0]);
  if (!input || b.data_type(input->numbers) != kInt8 ||
      SplatValue(b[input->zero]) != 0)
    return std::nullopt;
  const std::optional<Dequantized> weights = TermsOf(b, matmul.operands[1]);
  const int64_t length = weights ? BlockLength(b, *input, *weights) : 0;
  if (length == 0) return std::nullopt;
  const int64_t panel = BlockPanel(target);
  const std::optional<Dequantized> packed = TermsOf(b, pack(panel));
  if (!packed) return std::nullopt;

  Id numbers = weights->numbers;
  const int bits = FieldBits(b, numbers);
  const prim::Factors factors = FactorsFor(bits, target);
  // Fields have no sign, unless they fill the instruction's signed bytes.
  const int half = 1 << (bits - 1);
  const int offset = (IsSigned(b.data_type(numbers)) ? half : 0) -
                     (bits == 8 && factors.weights == kInt8 ? half : 0);
  Id zeros = packed->zero;
  if (offset != 0) {
    // In a field's bits that is +offset, which the type might not hold.
    numbers = b.Apply(Opcode::kAdd,
                      {numbers, b.Scalar(b.data_type(numbers), -offset)});
    zeros = b.Apply(Opcode::kAdd, {zeros, b.Scalar(kFloat32, offset)});
  }
  const Id words = b.ToFields(
      numbers, {0, bits, static_cast<int>(factors.per_word())}, kUint32);

  const Dim& rows = matmul.shape()[0];
  const Dim blocks = FloorDiv(b.shape(numbers)[0], length);
  const Id sums = b.Reduce(
      Opcode::kAdd,
      b.Cast(b.Reshape(input->numbers, {rows, blocks, length}), kFloat32), {2});
  return b.Add(
      prim::MatMul{panel, {length, bits, factors.weights}},
      {b.Cast(input->numbers, factors.input), Pack(b, words, {0, 1, panel}),
       zeros, packed->scale, input->scale, b.Reshape(sums, {rows, blocks})},
      matmul.type);
}

}  // namespace weldnn::passes
