#include "formats/onnx/converters/attention/attention_mask.h"

#include <algorithm>
#include <limits>
#include <string_view>

namespace weldnn::onnx {
namespace {

constexpr int kMask = 3;
constexpr int kPastKey = 4;
constexpr int kValidKeys = 6;

constexpr double kHidden = -std::numeric_limits<double>::infinity();

struct Extent {
  Dim batch;
  Dim queries;
  Dim keys;
  Dim past;
  bool causal;
  // With a cache outside the node, the last query belongs to the last valid
  // key.
  bool ends_at_valid_keys;
};

Operand Bias(NodeView& node, Operand visible) {
  return node.Where(visible, node.Scalar(0), kHidden);
}

// What the mask adds to the scores.
absl::StatusOr<Operand> MaskBias(NodeView& node, const Dim& keys) {
  constexpr std::string_view kReason =
      "pads a mask that is shorter than the keys";
  Assumptions& sizes = node.sizes();
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(kMask, 1, 4));
  const Dim& width = shape.back();
  if (!sizes.DemandAtLeast(keys, width,
                           "needs a mask no longer than the keys")) {
    return Invalid("the mask is ", shape, ", but there are ", keys, " keys");
  }
  const Operand mask = node.Input(kMask);
  const Operand bias = node.Bound(kMask).is_bool
                           ? Bias(node, mask)
                           : node.Cast(mask, node.Type(0).data_type);
  if (width != 1 && sizes.Equal(width, keys, kReason)) return bias;
  // A short mask is padded, but one of a single key could also broadcast.
  // Only the latter was allowed before opset 24.
  if (sizes.AtLeast(width, 2, kReason)) {
    return node.Pad(bias, std::ssize(shape) - 1, 0, keys - width, kHidden);
  }
  if (node.opset() >= 24 && sizes.AtLeast(keys, 2, kReason)) {
    return Unsupported("a mask of one key, for ", keys, " keys,");
  }
  return bias;
}

// For each query, the first of the keys that are hidden whatever the mask says.
std::optional<Operand> End(NodeView& node, const Extent& extent) {
  std::optional<Operand> valid;
  if (node.Has(kValidKeys))
    valid = node.InputAs(kValidKeys, {extent.batch, 1, 1, 1});
  if (!extent.causal) return valid;
  const Operand query = node.Iota(extent.queries, 1);
  if (extent.ends_at_valid_keys) {
    return node.Add(*valid, node.Add(query, node.Size(1 - extent.queries)));
  }
  const Operand end = node.Add(query, node.Size(extent.past + 1));
  return valid ? node.Binary(Op::kMin, end, *valid) : end;
}

// Where a key lies within a query's window, if there are windows.
std::optional<Operand> InWindow(NodeView& node, const Extent& extent) {
  const int64_t left = node.Int("left_window_size", -1);
  const int64_t right = node.Int("right_window_size", -1);
  if (left < 0 && right < 0) return std::nullopt;
  const Operand offset =
      extent.ends_at_valid_keys
          ? node.Sub(node.InputAs(kValidKeys, {extent.batch, 1, 1, 1}),
                     node.Size(extent.queries))
          : node.Size(extent.past);
  const Operand ahead = node.Sub(
      node.Iota(extent.keys), node.Add(node.Iota(extent.queries, 1), offset));
  return node.Equal(ahead,
                    node.builder().Clamp(
                        ahead, {left < 0 ? INT64_MIN : -left,
                                right < 0 ? INT64_MAX : right, node.label()}));
}

// The least End of a query in any call, if no row has fewer `valid` keys.
int64_t LeastEnd(const Extent& extent, int64_t query, const Dim& valid) {
  if (!extent.causal) return LowerBound(valid);
  const Dim offset =
      extent.ends_at_valid_keys ? valid - extent.queries : extent.past;
  return std::min(LowerBound(valid), query + 1 + LowerBound(offset));
}

// Whether what is known at import shows that every query sees a key.
absl::StatusOr<bool> AllSeeAKey(NodeView& node, const Extent& extent) {
  for (int input : {kMask, kValidKeys}) {
    if (node.Has(input) && !node.Bound(input).known) return false;
  }
  Dim valid = extent.keys;
  if (node.Has(kValidKeys)) {
    WELDNN_ASSIGN_OR_RETURN(const Ints counts, node.KnownInts(kValidKeys));
    for (int64_t count : counts)
      valid = Min(std::max<int64_t>(count, 0), valid);
  }
  if (!node.Has(kMask)) return LeastEnd(extent, 0, valid) > 0;

  WELDNN_ASSIGN_OR_RETURN(const Tensor mask, node.Known(kMask));
  const Shape& shape = mask.type.shape;
  const int64_t width = shape.back();
  const int64_t height = shape.size() > 1 ? shape.end()[-2] : 1;
  const double hidden = node.Bound(kMask).is_bool ? 0 : kHidden;
  for (int64_t row = 0; row < mask.type.element_count() / width; ++row) {
    const int64_t end = std::min(width, LeastEnd(extent, row % height, valid));
    int64_t key = 0;
    while (key < end && mask.Get(row * width + key).As<double>() == hidden)
      ++key;
    if (key >= end) return false;
    WELDNN_RETURN_IF_ERROR(node.Spend(key + 1));
  }
  return true;
}

}  // namespace

Operand ValidRows(NodeView& node, Operand values) {
  if (!node.Has(kValidKeys) || !node.builder().status().ok()) return values;
  const Dims shape = node.TypeOf(values).shape;
  return node.Where(node.Less(node.Iota(shape[2], 1),
                              node.InputAs(kValidKeys, {shape[0], 1, 1, 1})),
                    values, 0);
}

absl::StatusOr<MaskedScores> MaskScores(NodeView& node, Operand scores,
                                        const Dim& past) {
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const Dims shape = node.TypeOf(scores).shape;
  const Extent extent{
      .batch = shape[0],
      .queries = shape[2],
      .keys = shape[3],
      .past = past,
      .causal = node.Flag("is_causal"),
      .ends_at_valid_keys = node.Has(kValidKeys) && !node.Has(kPastKey)};
  std::optional<Operand> bias;
  if (node.Has(kMask)) {
    WELDNN_ASSIGN_OR_RETURN(bias, MaskBias(node, extent.keys));
  }
  const std::optional<Operand> in_window = InWindow(node, extent);
  if (in_window)
    bias = node.Where(*in_window, bias ? *bias : node.Scalar(0), kHidden);
  if (bias) scores = node.Add(scores, *bias);
  const std::optional<Operand> end = End(node, extent);
  const auto before_end = [&] {
    return node.Less(node.Iota(extent.keys), *end);
  };
  if (end) scores = node.Where(before_end(), scores, kHidden);
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  WELDNN_ASSIGN_OR_RETURN(const bool all_see, AllSeeAKey(node, extent));
  if (all_see && !in_window) return MaskedScores{scores};
  // The scores have no say in this, or they could not stay within one kernel.
  if (!bias) return MaskedScores{scores, node.Less(*end, 1)};
  const Operand seen = end ? node.Where(before_end(), *bias, kHidden) : *bias;
  const Operand best =
      node.Reduce(Op::kReduceMax, seen, {node.TypeOf(seen).rank() - 1});
  return MaskedScores{scores, node.Equal(best, kHidden)};
}

}  // namespace weldnn::onnx
