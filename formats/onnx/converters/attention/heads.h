// What the attention operators share. Heads are [batch, heads, sequence, size].

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_ATTENTION_HEADS_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_ATTENTION_HEADS_H_

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/onnx/converters/node_view.h"

namespace weldnn::onnx {

// ONNX Runtime's switches are on only at 1. It saves smooth_softmax as -1.
bool IsOn(NodeView& node, std::string_view name);
// Refuses the inputs from `first` on, which have these names.
absl::Status RefuseInputs(NodeView& node, int first,
                          std::initializer_list<std::string_view> names);

// An extent that is a count or a size of heads.
int64_t OfHeads(NodeView& node, const Dim& extent);

// From [batch, sequence, width], with as many side by side as the attribute
// `count` says.
absl::StatusOr<Operand> SplitHeads(NodeView& node, Operand x,
                                   std::string_view count);
// An input of either form.
absl::StatusOr<Operand> Heads(NodeView& node, int input,
                              std::string_view count);
// Back to the rank of the first input.
absl::StatusOr<Operand> JoinHeads(NodeView& node, Operand x);

// Keys or values, after those of earlier steps, which the input `past` may
// have. A float16 cache stays float16: later steps read the new entries rounded
// anyway.
absl::StatusOr<Operand> AfterPast(NodeView& node, Operand x, int past);

// Turns the first `pairs` pairs of each head by angles that broadcast to
// [batch, heads, sequence, pairs]. A pair is two neighbours if `interleaved`.
Operand Rotate(NodeView& node, Operand x, int64_t pairs, Operand cos,
               Operand sin, bool interleaved);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_ATTENTION_HEADS_H_
