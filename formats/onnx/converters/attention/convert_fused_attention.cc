// ONNX Runtime's attention operators. Unlike ONNX's, their masks add a finite
// number to a hidden key's score.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "formats/onnx/converters/attention/heads.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// Where the input `mask` lets a query see a key, for scores of `shape`.
absl::StatusOr<Operand> Visible(NodeView& node, int mask, const Dims& shape) {
  const Dim& batch = shape[0];
  WELDNN_ASSIGN_OR_RETURN(const Dims given, node.ShapeOf(mask, 1, 3));
  if (given.size() > 1) {
    const Dim rows = given.size() == 3 ? given[1] : 1;
    return node.Less(0, node.InputAs(mask, {given[0], 1, rows, given.back()}));
  }
  // Each row's end, and maybe then each row's start.
  const Operand bounds = node.Cast(node.Input(mask), DataType::kInt64);
  const auto column = [&](const Dim& first) {
    return node.Reshape(node.Slice(bounds, 0, first, batch), {batch, 1, 1, 1});
  };
  const Operand key = node.Iota(shape[3]);
  const Operand before_end = node.Less(key, column(0));
  if (node.sizes().Equal(given[0], batch, "has an end for each row"))
    return before_end;
  if (given[0] == 3 * batch + 2) return Unsupported("a mask of 3 · batch + 2");
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(mask, {2 * batch}));
  return node.Where(node.Less(key, column(batch)), 0, before_end);
}

// The last `fresh` keys are not from a cache. `mask` and `bias` are inputs.
absl::StatusOr<Operand> Attend(NodeView& node, Operand query, Operand key,
                               Operand value, const Dim& fresh, int mask,
                               int bias) {
  const auto [type, shape] = node.TypeOf(query);
  double scale = node.Float("scale", 0);
  if (scale == 0) scale = 1 / std::sqrt(OfHeads(node, shape[3]));
  const Operand keys = node.Transpose(node.Cast(key, type), {0, 1, 3, 2});
  Operand scores = node.Mul(node.Apply(Op::kMatmul, {query, keys}), scale);
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const Dims pairs = node.TypeOf(scores).shape;
  const double hidden = node.Float("mask_filter_value", -10000);
  std::optional<Operand> offsets;
  if (node.Has(mask)) {
    WELDNN_ASSIGN_OR_RETURN(const Operand visible, Visible(node, mask, pairs));
    offsets = node.Where(visible, node.Scalar(0), hidden);
  }
  if (node.Has(bias))
    offsets = offsets ? node.Add(*offsets, node.Input(bias)) : node.Input(bias);
  if (offsets) scores = node.Add(scores, *offsets);
  // The first query belongs to the first fresh key. The last one sees all.
  if (IsOn(node, "unidirectional")) {
    const Operand row = node.Iota(pairs[2], 1);
    Operand last = node.Add(row, node.Size(pairs[3] - fresh));
    if (fresh != pairs[2]) {
      last = node.Where(node.Equal(row, node.Size(pairs[2] - 1)),
                        node.Size(pairs[3]), last);
    }
    scores = node.Where(node.Less(last, node.Iota(pairs[3])),
                        std::numeric_limits<float>::lowest(), scores);
  }
  const Operand weights = node.builder().Softmax(scores, 3, {node.label()});
  return JoinHeads(node,
                   node.Apply(Op::kMatmul, {weights, node.Cast(value, type)}));
}

Outputs Attention(NodeView& node) {
  constexpr int kPast = 4;
  if (IsOn(node, "do_rotary")) return Unsupported("do_rotary");
  if (node.Flag("past_present_share_buffer"))
    return Unsupported("past_present_share_buffer");
  WELDNN_RETURN_IF_ERROR(RefuseInputs(node, 6, {"past_sequence_length"}));
  node.Ignore("rotary_embedding_dim");  // Of do_rotary.
  WELDNN_ASSIGN_OR_RETURN(const Dims input, node.ShapeOf(0, 3, 3));
  WELDNN_ASSIGN_OR_RETURN(const Dims weights, node.ShapeOf(1, 2, 2));
  const int64_t total = OfHeads(node, weights[1]);
  const Ints widths =
      node.Find<Ints>("qkv_hidden_sizes").value_or(Ints(3, total / 3));
  const auto fits = [&](int64_t width) { return width > 0 && width < total; };
  if (widths.size() != 3 || !std::ranges::all_of(widths, fits) ||
      widths[0] + widths[1] + widths[2] != total) {
    return Invalid("weights of ", weights, " do not hold queries, keys and ",
                   "values of ", ToString(widths));
  }
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, {total}));
  std::vector<Operand> parts;
  int64_t first = 0;
  for (const int64_t width : widths) {
    Operand x =
        node.Apply(Op::kMatmul,
                   {node.Input(0), node.Slice(node.Input(1), 1, first, width)});
    if (node.Has(2))
      x = node.Add(x, node.Slice(node.Input(2), 0, first, width));
    WELDNN_ASSIGN_OR_RETURN(parts.emplace_back(),
                            SplitHeads(node, x, "num_heads"));
    first += width;
  }
  // The cache has the keys, and then the values.
  if (node.Has(kPast) && !node.Bound(kPast).is_empty()) {
    WELDNN_ASSIGN_OR_RETURN(const Dims cache, node.ShapeOf(kPast, 5, 5));
    for (int i = 0; i < 2; ++i) {
      const Operand old = node.Reshape(node.Slice(node.Input(kPast), 0, i, 1),
                                       Dims(cache.begin() + 1, cache.end()));
      parts[1 + i] = node.Concat({old, parts[1 + i]}, 2);
    }
  }
  WELDNN_ASSIGN_OR_RETURN(const Operand y, Attend(node, parts[0], parts[1],
                                                  parts[2], input[1], 3, 5));
  if (!node.Wants(1)) return Output(node, y);
  Dims half = node.TypeOf(parts[1]).shape;
  half.insert(half.begin(), 1);
  return OutputList(node, {y, node.Concat({node.Reshape(parts[1], half),
                                           node.Reshape(parts[2], half)},
                                          0)});
}

Outputs MultiHeadAttention(NodeView& node) {
  constexpr int kBias = 3;
  constexpr int kPast = 6;
  if (node.Type(0).rank() != 3 || !node.Has(1) || !node.Has(2))
    return Unsupported("packing keys and values into another input");
  WELDNN_RETURN_IF_ERROR(
      RefuseInputs(node, 8, {"past_sequence_length", "cache_indirection"}));
  std::vector<Operand> parts;
  Dim first = 0;
  for (int i = 0; i < 3; ++i) {
    WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(i, 3, 4));
    // Those that come as heads have their bias already.
    Operand& x = parts.emplace_back(node.Input(i));
    if (shape.size() == 4) continue;
    if (node.Has(kBias))
      x = node.Add(x, node.Slice(node.Input(kBias), 0, first, shape[2]));
    first += shape[2];
    WELDNN_ASSIGN_OR_RETURN(x, SplitHeads(node, x, "num_heads"));
  }
  WELDNN_ASSIGN_OR_RETURN(const Operand key, AfterPast(node, parts[1], kPast));
  WELDNN_ASSIGN_OR_RETURN(const Operand value,
                          AfterPast(node, parts[2], kPast + 1));
  const Dim fresh = node.Type(1).shape.end()[-2];
  WELDNN_ASSIGN_OR_RETURN(const Operand y,
                          Attend(node, parts[0], key, value, fresh, 4, 5));
  return OutputList(node, {y, key, value});
}

Outputs RotaryEmbedding(NodeView& node) {
  if (IsOn(node, "is_packed_batching"))
    return Unsupported("is_packed_batching");
  if (const double scale = node.Float("scale", 1); scale != 1)
    return Unsupported("scale=", scale);
  WELDNN_ASSIGN_OR_RETURN(const Dims input, node.ShapeOf(0, 3, 4));
  WELDNN_ASSIGN_OR_RETURN(const Dims cache, node.ShapeOf(2, 2, 2));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(3, cache));
  const int64_t pairs = OfHeads(node, cache[1]);
  const int64_t rotated = node.Int("rotary_embedding_dim", 0);
  // ONNX Runtime would read a wider table as if it had shorter rows.
  if (rotated != 0 && rotated != 2 * pairs)
    return Unsupported("rotary_embedding_dim=", rotated, " with tables of ",
                       pairs, " angles a row");
  // Unless it says otherwise, all of a head is turned.
  Operand x = node.Input(0);
  if (input.size() == 3 && rotated == 0 && node.Int("num_heads", 0) == 0) {
    x = node.Transpose(
        node.Reshape(x,
                     {input[0], input[1],
                      FloorDiv(OfHeads(node, input[2]), 2 * pairs), 2 * pairs}),
        {0, 2, 1, 3});
  } else {
    WELDNN_ASSIGN_OR_RETURN(x, Heads(node, 0, "num_heads"));
  }
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const int64_t size = OfHeads(node, node.TypeOf(x).shape[3]);
  if (rotated == 0 ? size != 2 * pairs : size < rotated)
    return Invalid("tables of ", pairs, " angles a row do not fit heads of ",
                   size, " elements");
  const Dim length = node.TypeOf(x).shape[2];
  Operand positions = node.Input(1);
  if (node.Type(1).rank() == 2) {
    WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, {input[0], length}));
    positions = node.Reshape(positions, {input[0], 1, length});
  } else {
    positions = node.Add(node.InputAs(1, {}), node.Iota(length));
  }
  if (node.Bound(1).known && node.Type(1).rank() == 2) {
    WELDNN_RETURN_IF_ERROR(CheckIndices(node, 1, {cache[0]}));
  } else {
    node.unchecked().push_back({.indices = positions, .sizes = {cache[0]}});
  }
  const auto angles = [&](int table) {
    return node.Gather(node.Input(table), positions, 0);
  };
  const Operand cos = angles(2);
  WELDNN_ASSIGN_OR_RETURN(const Operand y,
                          JoinHeads(node, Rotate(node, x, pairs, cos, angles(3),
                                                 IsOn(node, "interleaved"))));
  return Output(node, y);
}

constexpr Converter kConverters[] = {
    {"com.microsoft.Attention", 2, 7, Attention},
    {"com.microsoft.MultiHeadAttention", 1, 10, MultiHeadAttention},
    {"com.microsoft.RotaryEmbedding", 4, 4, RotaryEmbedding},
};

}  // namespace

absl::Span<const Converter> FusedAttentionConverters() { return kConverters; }

}  // namespace weldnn::onnx
