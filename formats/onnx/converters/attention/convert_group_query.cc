// ONNX Runtime's GroupQueryAttention: a decoder's attention with its rotary
// embedding and its cache.
//
// The heads that share keys become rows of one head, query by query, so that
// they share a pass over those keys too.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/onnx/converters/attention/heads.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

enum Input : uint8_t {
  kQuery,
  kKey,
  kValue,
  kPastKey,
  kPastValue,
  kLastIndex,
  kTotal,
  kCos,
  kSin,
  kPositions,
  kBias,
  kSink,
  kKeyScale,
  kValueScale,
  kQueryNorm,
  kKeyNorm,
  kQueryLengths,
  kInputs,
};

constexpr double kHidden = -std::numeric_limits<double>::infinity();

class GroupQuery {
 public:
  explicit GroupQuery(NodeView& node)
      : node_(node),
        heads_(node.Int("num_heads", 0)),
        groups_(node.Int("kv_num_heads", 0)),
        window_(node.Int("local_window_size", -1)),
        slides_(IsOn(node, "sliding_window_cache")) {}

  Outputs Convert() {
    WELDNN_RETURN_IF_ERROR(CheckOptions());
    WELDNN_ASSIGN_OR_RETURN(std::vector<Operand> parts, ReadHeads());
    WELDNN_RETURN_IF_ERROR(ReadLengths());
    WELDNN_ASSIGN_OR_RETURN(
        parts[kQuery], Embedded(parts[kQuery], kQueryNorm, "q_norm_epsilon"));
    WELDNN_ASSIGN_OR_RETURN(parts[kKey],
                            Embedded(parts[kKey], kKeyNorm, "k_norm_epsilon"));
    WELDNN_ASSIGN_OR_RETURN(const Operand keys, Present(parts[kKey], kPastKey));
    WELDNN_ASSIGN_OR_RETURN(const Operand values,
                            Present(parts[kValue], kPastValue));
    WELDNN_ASSIGN_OR_RETURN(const Operand y,
                            Attend(parts[kQuery], keys, values));
    return OutputList(node_, {y, Kept(keys), Kept(values)});
  }

 private:
  absl::Status CheckOptions() {
    if (groups_ < 1 || heads_ < 1 || heads_ > kMaxDimension ||
        heads_ % groups_ != 0)
      return Invalid("num_heads is ", heads_,
                     ", but must be a multiple of kv_num_heads, ", groups_);
    if (!node_.Has(kLastIndex) || !node_.Has(kTotal))
      return Invalid("seqlens_k or total_sequence_length is missing");
    if (node_.Has(kKey) != node_.Has(kValue) ||
        node_.Has(kPastKey) != node_.Has(kPastValue))
      return Invalid("keys and values must be given together");
    if (node_.Flag("qk_output")) return Unsupported("qk_output");
    if (slides_ && node_.Has(kBias))
      return Unsupported("a bias with sliding_window_cache");
    if (const int64_t causal = node_.Int("causal", 1);
        causal != 0 && causal != 1)
      return Unsupported("causal=", causal);
    const auto is_quantized = [&](std::string_view mode, int cache) {
      return node_.String(mode, "NONE") != "NONE" ||
             (node_.Has(cache) && !IsFloat(node_.Type(cache).data_type));
    };
    if (node_.Flag("kv_cache_bit_width") ||
        is_quantized("k_quant_type", kPastKey) ||
        is_quantized("v_quant_type", kPastValue))
      return Unsupported("a quantized cache");
    WELDNN_RETURN_IF_ERROR(
        RefuseInputs(node_, kKeyScale, {"k_scale", "v_scale"}));
    return RefuseInputs(node_, kQueryLengths, {"query_seqlens"});
  }

  // The queries, keys and values.
  absl::StatusOr<std::vector<Operand>> ReadHeads() {
    WELDNN_ASSIGN_OR_RETURN(const Dims shape, node_.ShapeOf(kQuery, 3, 3));
    batch_ = shape[0];
    fresh_ = shape[1];
    const bool is_packed = !node_.Has(kKey);
    const int64_t width = OfHeads(node_, shape[2]);
    const int64_t count = is_packed ? heads_ + 2 * groups_ : heads_;
    if (width % count != 0)
      return Invalid("the query is ", shape, ", but must hold ", count,
                     " heads");
    size_ = width / count;
    std::vector<Operand> parts;
    int64_t first = 0;
    for (const int input : {kQuery, kKey, kValue}) {
      const int64_t own = input == kQuery ? heads_ : groups_;
      if (!is_packed)
        WELDNN_RETURN_IF_ERROR(
            node_.ExpectShape(input, {batch_, fresh_, own * size_}));
      const Operand x =
          is_packed ? node_.Slice(node_.Input(kQuery), 2, first, own * size_)
                    : node_.Input(input);
      parts.push_back(node_.Transpose(
          node_.Reshape(x, {batch_, fresh_, own, size_}), {0, 2, 1, 3}));
      first += own * size_;
    }
    return parts;
  }

  absl::Status ReadLengths() {
    Assumptions& sizes = node_.sizes();
    WELDNN_ASSIGN_OR_RETURN(const Dims total, node_.KnownSizes(kTotal));
    if (total.size() != 1 ||
        !sizes.DemandAtLeast(
            total[0], fresh_,
            "needs a total_sequence_length that counts the new tokens"))
      return Invalid("total_sequence_length is ", total,
                     ", but must be one number of at least ", fresh_);
    keys_ = total_ = total[0];
    if (node_.Has(kPastKey) && !node_.Bound(kPastKey).is_empty()) {
      WELDNN_ASSIGN_OR_RETURN(const Dims cache, node_.ShapeOf(kPastKey, 4, 4));
      cached_ = cache[2];
      for (const int input : {kPastKey, kPastValue})
        WELDNN_RETURN_IF_ERROR(
            node_.ExpectShape(input, {batch_, groups_, cached_, size_}));
    }
    if (!slides_ &&
        !sizes.DemandAtLeast(cached_ + fresh_, total_,
                             "needs a cache that holds the earlier tokens"))
      return Invalid("total_sequence_length is ", total_,
                     ", but there are only ", cached_, " earlier tokens and ",
                     fresh_, " new ones");
    const Operand last = node_.Cast(
        node_.InputAs(kLastIndex, {batch_, 1, 1, 1}), DataType::kInt32);
    appends_ = !slides_ && sizes.may_guess() &&
               sizes.Equal(total_, cached_ + fresh_, "appends to its cache");
    if (appends_) {
      node_.unchecked().push_back({.indices = node_.Sub(last, Size(total_ - 1)),
                                   .sizes = {1},
                                   .is_guess = true});
      position_ = past_ = node_.Reshape(Size(cached_), {1, 1, 1, 1});
      return absl::OkStatus();
    }
    node_.unchecked().push_back(
        {.indices = last, .sizes = {total_}, .input = "seqlens_k"});
    end_ = node_.Add(last, 1);
    position_ = past_ =
        node_.Binary(Op::kMax, node_.Sub(*end_, Size(fresh_)), 0);
    return slides_ ? CountInWindow() : absl::OkStatus();
  }

  // Counts the tokens from the oldest that the cache holds.
  absl::Status CountInWindow() {
    if (window_ < 1 || window_ > kMaxDimension)
      return Invalid(
          "sliding_window_cache needs a local_window_size, but that is ",
          window_);
    if (!node_.sizes().DemandAtLeast(cached_, window_,
                                     "needs a cache that holds its window"))
      return Invalid("the cache has ", cached_,
                     " places, but must hold a window of ", window_);
    // A full cache drops all that it can at once.
    const Operand drop = Size(cached_ - window_ + 1);
    const auto dropped = [&](Operand tokens) {
      const Operand excess =
          node_.Binary(Op::kMax, node_.Sub(tokens, Size(window_)), 0);
      return node_.Mul(node_.Div(excess, drop), drop);
    };
    const Operand before = dropped(past_);
    evicted_ = node_.Sub(dropped(*end_), before);
    past_ = node_.Sub(past_, before);
    end_ = node_.Sub(*end_, before);
    keys_ = cached_ + fresh_;
    return absl::OkStatus();
  }

  // What a call hands on of the `entries` that it has read.
  Operand Kept(Operand entries) {
    if (!slides_) return entries;
    return node_.Apply(
        Op::kGatherElements,
        {entries, node_.Expand(node_.Add(Count(cached_, 1), evicted_),
                               {batch_, groups_, cached_, size_})},
        {{"axis", int64_t{2}}});
  }

  Operand Size(const Dim& size) { return node_.Size(size, DataType::kInt32); }
  Operand Count(const Dim& size, int unit_axes = 0) {
    return node_.Cast(node_.Iota(size, unit_axes), DataType::kInt32);
  }

  // Normalized, and rotated by its positions, where the node says so.
  absl::StatusOr<Operand> Embedded(Operand x, int norm,
                                   const std::string& epsilon) {
    const double small =
        node_.Float(epsilon, node_.Float("qk_norm_epsilon", 1e-6));
    if (node_.Has(norm))
      x = node_.Mul(node_.Div(x, RootMeanSquare(node_, x, {3}, small)),
                    node_.InputAs(norm, {size_}));
    const bool interleaved = IsOn(node_, "rotary_interleaved");
    if (!IsOn(node_, "do_rotary")) return x;
    if (!node_.Has(kCos) || !node_.Has(kSin))
      return Invalid("do_rotary needs cos_cache and sin_cache");
    WELDNN_ASSIGN_OR_RETURN(const Dims table, node_.ShapeOf(kCos, 2, 2));
    WELDNN_RETURN_IF_ERROR(node_.ExpectShape(kSin, table));
    const int64_t pairs = OfHeads(node_, table[1]);
    if (2 * pairs > size_)
      return Invalid("cannot rotate ", pairs, " pairs of a head's ", size_,
                     " elements");
    Operand positions =
        node_.Add(node_.Reshape(position_, {appends_ ? Dim(1) : batch_, 1, 1}),
                  Count(fresh_));
    if (node_.Has(kPositions)) {
      // Of a first prompt's, only the first counts.
      const Operand given =
          node_.InputAs(kPositions, {node_.Type(kPositions).element_count()});
      positions =
          node_.sizes().Equal(fresh_, total_,
                              "tells a first prompt from a later call")
              ? node_.Add(node_.Slice(given, 0, 0, 1), node_.Iota(fresh_))
              : node_.Reshape(given, {batch_, 1, fresh_});
      node_.unchecked().push_back({.indices = positions, .sizes = {table[0]}});
    } else if (!node_.sizes().DemandAtLeast(
                   table[0], total_, "needs an angle for each position")) {
      return Invalid("there are ", total_, " positions, but angles for only ",
                     table[0]);
    }
    const auto angles = [&](int input) {
      return node_.Gather(node_.Input(input), positions, 0);
    };
    const Operand cos = angles(kCos);
    return Rotate(node_, x, pairs, cos, angles(kSin), interleaved);
  }

  // Each row's new entries follow its own old ones, and zeros follow those.
  absl::StatusOr<Operand> Present(Operand x, int input) {
    if (appends_) return AfterPast(node_, x, input);
    WELDNN_RETURN_IF_ERROR(node_.builder().status());
    const Dim length =
        node_.sizes().AtLeast(cached_, keys_, "has a cache of a fixed size")
            ? cached_
            : keys_;
    const Operand offset = node_.Sub(Count(length, 1), past_);
    const Operand entries =
        node_.Apply(Op::kGatherElements,
                    {x, node_.Expand(node_.Binary(Op::kMax, offset, 0),
                                     {batch_, groups_, length, size_})},
                    {{"axis", int64_t{2}}});
    const Operand added =
        node_.Where(node_.Less(offset, Size(fresh_)), entries, 0);
    if (cached_ == 0) return added;
    return node_.Where(node_.Less(offset, 0),
                       node_.Pad(node_.Input(input), 2, 0, length - cached_),
                       added);
  }

  // From [batch, heads, fresh, …] to [batch, groups, fresh · share, …].
  Operand InGroups(Operand x, const Dim& width) {
    const int64_t share = heads_ / groups_;
    x = node_.Reshape(node_.Expand(x, {batch_, heads_, fresh_, width}),
                      {batch_, groups_, share, fresh_, width});
    return node_.Reshape(node_.Transpose(x, {0, 1, 3, 2, 4}),
                         {batch_, groups_, fresh_ * share, width});
  }

  absl::StatusOr<Operand> Masked(Operand scores, const Dim& keys) {
    const int64_t share = heads_ / groups_;
    const Operand own = node_.Add(
        past_, node_.Reshape(node_.Expand(Count(fresh_, 1), {fresh_, share}),
                             {fresh_ * share, 1}));

    const bool is_causal = node_.Flag("causal", true);
    if (window_ == 0 || (window_ > 0 && !is_causal))
      return Unsupported("local_window_size=", window_);
    if (window_ > 0) {
      const Operand before = node_.Sub(own, std::min(window_, kMaxDimension));
      scores = node_.Where(node_.Less(before, Count(keys)), scores, kHidden);
    }
    std::optional<Operand> end = end_;
    if (is_causal)
      end = end ? node_.Binary(Op::kMin, *end, node_.Add(own, 1))
                : node_.Add(own, 1);
    return end ? node_.Where(node_.Less(Count(keys), *end), scores, kHidden)
               : scores;
  }

  absl::StatusOr<Operand> Attend(Operand queries, Operand keys,
                                 Operand values) {
    // A sink is one more key, which has a given score and a value of 0.
    const bool has_sink = IsOn(node_, "smooth_softmax") || node_.Has(kSink);
    const Dim count = keys_ + (has_sink ? 1 : 0);
    const auto read = [&](Operand x) {
      return node_.Pad(
          node_.Cast(node_.Slice(x, 2, 0, keys_), DataType::kFloat32), 2, 0,
          count - keys_);
    };
    double scale = node_.Float("scale", 0);
    if (scale == 0) scale = 1 / std::sqrt(size_);
    Operand scores = node_.Mul(
        node_.Apply(Op::kMatmul, {InGroups(queries, size_),
                                  node_.Transpose(read(keys), {0, 1, 3, 2})}),
        scale);
    if (const double cap = node_.Float("softcap", 0); cap > 0)
      scores = node_.Mul(node_.Apply(Op::kTanh, {node_.Div(scores, cap)}), cap);
    if (node_.Has(kBias)) {
      WELDNN_RETURN_IF_ERROR(node_.ShapeOf(kBias, 4, 4).status());
      scores = node_.Add(
          scores,
          InGroups(node_.Pad(node_.Slice(node_.Input(kBias), 3, 0, keys_), 3, 0,
                             count - keys_),
                   count));
    }
    WELDNN_ASSIGN_OR_RETURN(scores, Masked(scores, count));
    if (has_sink) {
      const Operand sink =
          node_.Has(kSink) ? InGroups(node_.InputAs(kSink, {heads_, 1, 1}), 1)
                           : node_.Scalar(0);
      scores = node_.Where(node_.Less(Count(count), Size(keys_)), scores, sink);
    }
    const Operand y = node_.Apply(
        Op::kMatmul,
        {node_.builder().Softmax(scores, 3, {node_.label()}), read(values)});
    const Operand apart =
        node_.Reshape(y, {batch_, groups_, fresh_, heads_ / groups_, size_});
    return node_.Reshape(node_.Transpose(apart, {0, 2, 1, 3, 4}),
                         {batch_, fresh_, heads_ * size_});
  }

  NodeView& node_;
  const int64_t heads_;
  const int64_t groups_;  // The heads of keys and of values.
  const int64_t window_;
  const bool slides_;  // Whether the cache holds only the latest tokens.
  int64_t size_ = 0;   // Of a head.
  Dim batch_;
  Dim fresh_;       // Tokens in this call.
  Dim cached_ = 0;  // Places in the cache that it is given.
  Dim total_;       // Tokens of the longest row, old and new.
  Dim keys_;        // How many of those it attends to, at most.
  // Whether the graph serves only calls in which each row fills its cache.
  bool appends_ = false;
  // For each row, as [batch or 1, 1, 1, 1]: that of its first new token, its
  // old tokens in the cache, those with the new ones, and those that it drops.
  Operand position_;
  Operand past_;
  std::optional<Operand> end_;
  Operand evicted_;
};

Outputs GroupQueryAttention(NodeView& node) {
  return GroupQuery(node).Convert();
}

constexpr Converter kConverters[] = {
    {"com.microsoft.GroupQueryAttention", 1, kInputs, GroupQueryAttention},
};

}  // namespace

absl::Span<const Converter> GroupQueryConverters() { return kConverters; }

}  // namespace weldnn::onnx
