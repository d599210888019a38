#include "formats/onnx/converters/attention/heads.h"

#include <vector>

namespace weldnn::onnx {

bool IsOn(NodeView& node, std::string_view name) {
  return node.Int(name, 0) == 1;
}

absl::Status RefuseInputs(NodeView& node, int first,
                          std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (node.Has(first++)) return Unsupported("the input ", name);
  }
  return absl::OkStatus();
}

int64_t OfHeads(NodeView& node, const Dim& extent) {
  return node.sizes().Settle(extent, "needs heads of a fixed count and size");
}

absl::StatusOr<Operand> SplitHeads(NodeView& node, Operand x,
                                   std::string_view count) {
  WELDNN_RETURN_IF_ERROR(node.status());
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const Dims shape = node.TypeOf(x).shape;
  const int64_t heads = node.Int(count, 0);
  const int64_t width = OfHeads(node, shape[2]);
  if (heads < 1 || width % heads != 0) {
    return Invalid(count, " is ", heads, ", but must divide the last axis of ",
                   shape);
  }
  x = node.Reshape(x, {shape[0], shape[1], heads, width / heads});
  x = node.Transpose(x, {0, 2, 1, 3});
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  return x;
}

absl::StatusOr<Operand> Heads(NodeView& node, int input,
                              std::string_view count) {
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(input, 3, 4));
  node.Ignore(count);
  const Operand x = node.Input(input);
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  return shape.size() == 4 ? x : SplitHeads(node, x, count);
}

absl::StatusOr<Operand> JoinHeads(NodeView& node, Operand x) {
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  if (node.Type(0).rank() == 4) return x;
  const Dims shape = node.TypeOf(x).shape;
  return node.Reshape(node.Transpose(x, {0, 2, 1, 3}),
                      {shape[0], shape[2], shape[1] * shape[3]});
}

absl::StatusOr<Operand> AfterPast(NodeView& node, Operand x, int past) {
  if (node.Has(past) && !node.Bound(past).is_empty()) {
    WELDNN_ASSIGN_OR_RETURN(
        const Operand cache,
        Binding(node.Bound(past)).ToOperand(node.builder()));
    x = node.Concat({cache, node.Cast(x, node.TypeOf(cache).data_type)}, 2);
  }
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  return x;
}

// One expression with no concat, which a kernel can so compute as it reads.
Operand Rotate(NodeView& node, Operand x, int64_t pairs, Operand cos,
               Operand sin, bool interleaved) {
  if (!node.builder().status().ok()) return x;
  const Dims shape = node.TypeOf(x).shape;
  const auto in_pairs = [&](Operand y, int64_t sides) {
    if (!node.builder().status().ok()) return y;
    Dims split = node.TypeOf(y).shape;
    split.back() = pairs;
    split.insert(split.end() - (interleaved ? 0 : 1), sides);
    return node.Reshape(y, split);
  };
  const Operand both = in_pairs(node.Slice(x, 3, 0, 2 * pairs), 2);
  const Operand other =
      node.Apply(Op::kReverse, {both}, {{"axes", Ints{interleaved ? 4 : 3}}});
  const Operand signs = node.builder().Constant(
      {node.TypeOf(x).data_type, interleaved ? Shape{2} : Shape{2, 1}},
      std::vector{-1, 1});
  const Operand turned =
      node.Reshape(node.Add(node.Mul(both, in_pairs(cos, 1)),
                            node.Mul(node.Mul(other, signs), in_pairs(sin, 1))),
                   {shape[0], shape[1], shape[2], 2 * pairs});
  const int64_t rest = OfHeads(node, shape[3]) - 2 * pairs;
  return rest > 0 ? node.Concat({turned, node.Slice(x, 3, 2 * pairs, rest)}, 3)
                  : turned;
}

}  // namespace weldnn::onnx
