// Which keys each query of an Attention node may see: by its mask, by
// is_causal, by its window, and by nonpad_kv_seqlen.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_ATTENTION_ATTENTION_MASK_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_ATTENTION_ATTENTION_MASK_H_

#include <optional>

#include "absl/status/statusor.h"
#include "formats/onnx/converters/node_view.h"

namespace weldnn::onnx {

struct MaskedScores {
  Operand scores;
  // True for each query that sees no key. Absent if there can be no such query.
  std::optional<Operand> blind;
};

// With zeros beyond nonpad_kv_seqlen, where a cache may hold NaN.
Operand ValidRows(NodeView& node, Operand values);

// `scores` are [batch, heads, queries, keys], the first `past` keys being old.
absl::StatusOr<MaskedScores> MaskScores(NodeView& node, Operand scores,
                                        const Dim& past);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_ATTENTION_ATTENTION_MASK_H_
