// Attention and rotary position embeddings.

#include <cmath>
#include <vector>

#include "formats/onnx/converters/attention/attention_mask.h"
#include "formats/onnx/converters/attention/heads.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

absl::StatusOr<Operand> Present(NodeView& node, int input, int past) {
  WELDNN_ASSIGN_OR_RETURN(const Operand x, Heads(node, input, "kv_num_heads"));
  return AfterPast(node, x, past);
}

// Neighbouring query heads share a head of keys or values.
absl::StatusOr<Operand> RepeatHeads(NodeView& node, Operand x, int64_t heads) {
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const Dims shape = node.TypeOf(x).shape;
  const int64_t shared = OfHeads(node, shape[1]);
  if (shared == heads) return x;
  if (heads % shared != 0) {
    return Invalid(heads, " query heads cannot share ", shared, " heads");
  }
  x = node.Reshape(x, {shape[0], shared, 1, shape[2], shape[3]});
  x = node.Expand(x, {shape[0], shared, heads / shared, shape[2], shape[3]});
  return node.Reshape(x, {shape[0], heads, shape[2], shape[3]});
}

Outputs Attention(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Operand query, Heads(node, 0, "q_num_heads"));
  WELDNN_ASSIGN_OR_RETURN(const Operand present_key, Present(node, 1, 4));
  WELDNN_ASSIGN_OR_RETURN(const Operand present_value, Present(node, 2, 5));
  const auto [type, shape] = node.TypeOf(query);
  const int64_t heads = OfHeads(node, shape[1]);
  WELDNN_ASSIGN_OR_RETURN(
      const Operand key,
      RepeatHeads(node, node.Cast(present_key, type), heads));
  WELDNN_ASSIGN_OR_RETURN(
      const Operand value,
      RepeatHeads(node, ValidRows(node, node.Cast(present_value, type)),
                  heads));
  const Dim past =
      node.TypeOf(present_key).shape[2] - node.Type(1).shape.end()[-2];

  // ONNX scales both factors, and not their product.
  const double scale =
      node.Float("scale", 1 / std::sqrt(OfHeads(node, shape[3])));
  if (scale < 0) return Unsupported("scale=", scale);
  const double root = std::sqrt(scale);
  const Operand product = node.Apply(
      Op::kMatmul, {node.Mul(query, root),
                    node.Mul(node.Transpose(key, {0, 1, 3, 2}), root)});
  // Up to 1.21, ONNX caps after it masks, which lets hidden keys back in. It
  // has since corrected that, and with it what the last output holds.
  const double cap = node.Float("softcap", 0);
  const Operand capped =
      cap > 0 ? node.Mul(node.Apply(Op::kTanh, {node.Div(product, cap)}), cap)
              : product;
  WELDNN_ASSIGN_OR_RETURN(const MaskedScores masked,
                          MaskScores(node, capped, past));
  // float32 serves for float16 too, as it does in ONNX Runtime.
  const DataType held = node.Type(0).data_type;
  WELDNN_ASSIGN_OR_RETURN(const DataType precision,
                          ToDataType(node.Int("softmax_precision", 1)));
  const Operand scores = node.Cast(
      masked.scores, precision == DataType::kFloat64 ? precision : held);
  Operand weights =
      node.Cast(node.builder().Softmax(scores, 3, {node.label()}), held);
  Operand y = node.Apply(Op::kMatmul, {weights, value});
  if (masked.blind) {
    weights = node.Where(*masked.blind, 0, weights);
    y = node.Where(*masked.blind, 0, y);
  }
  WELDNN_ASSIGN_OR_RETURN(const Operand joined, JoinHeads(node, y));

  const std::vector<Operand> stages = {product, capped, masked.scores, weights};
  const int64_t stage = node.Int("qk_matmul_output_mode", 0);
  if (stage < 0 || stage >= std::ssize(stages)) {
    return Unsupported("qk_matmul_output_mode=", stage);
  }
  const DataType declared = node.Declared(0);
  return std::vector{Declare(node, joined, declared),
                     Declare(node, present_key, declared),
                     Declare(node, present_value, node.Declared(2)),
                     Declare(node, stages[stage], declared)};
}

// Cosines or sines, as [batch, 1, sequence, pairs].
absl::StatusOr<Operand> Angles(NodeView& node, int input, int64_t pairs) {
  const int rank = node.Has(3) ? 2 : 3;
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(input, rank, rank));
  if (!node.sizes().DemandEqual(shape.back(), pairs,
                                "needs an angle for each pair")) {
    return Invalid("a cache is ", shape, ", but ", pairs, " pairs are rotated");
  }
  Operand table = node.Input(input);
  if (node.Has(3)) {
    WELDNN_RETURN_IF_ERROR(CheckIndices(node, 3, {shape[0]}));
    WELDNN_ASSIGN_OR_RETURN(shape, node.ShapeOf(3, 2, 2));
    table = node.Gather(table, node.Input(3), 0);
  }
  return node.Reshape(table, {shape[0], 1, shape[1], pairs});
}

Outputs RotaryEmbedding(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Operand x, Heads(node, 0, "num_heads"));
  const Dims shape = node.TypeOf(x).shape;
  const int64_t size = OfHeads(node, shape[3]);
  int64_t rotated = node.Int("rotary_embedding_dim", 0);
  if (rotated == 0) rotated = size;
  if (rotated < 0 || rotated > size || rotated % 2 != 0) {
    return Invalid("cannot rotate ", rotated, " of a head's ", size,
                   " elements in pairs");
  }
  const int64_t pairs = rotated / 2;
  WELDNN_ASSIGN_OR_RETURN(const Operand cos, Angles(node, 1, pairs));
  WELDNN_ASSIGN_OR_RETURN(const Operand sin, Angles(node, 2, pairs));
  WELDNN_ASSIGN_OR_RETURN(const Operand y,
                          JoinHeads(node, Rotate(node, x, pairs, cos, sin,
                                                 node.Flag("interleaved"))));
  return Output(node, y);
}

constexpr Converter kConverters[] = {
    {"Attention", 3, 7, Attention},
    {"RotaryEmbedding", 3, 4, RotaryEmbedding},
};

}  // namespace

absl::Span<const Converter> AttentionConverters() { return kConverters; }

}  // namespace weldnn::onnx
