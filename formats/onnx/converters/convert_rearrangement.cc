// Operators that move an image's elements in a fixed pattern.

#include <string>

#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

absl::StatusOr<int64_t> BlockSize(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t size,
                          node.Required<int64_t>("blocksize"));
  if (size >= 1 && size <= kMaxDimension) return size;
  return Invalid("blocksize is ", size, ", but must be from 1 to ",
                 kMaxDimension);
}

Outputs DepthToSpace(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims s, node.ShapeOf(0, 4, 4));
  WELDNN_ASSIGN_OR_RETURN(const int64_t block, BlockSize(node));
  const Dim depth = FloorDiv(s[1], block * block);
  const std::string mode = node.String("mode", "DCR");
  if (mode != "DCR" && mode != "CRD") return Unsupported("mode=", mode);
  const Operand x =
      mode == "DCR"
          ? node.Transpose(
                node.InputAs(0, {s[0], block, block, depth, s[2], s[3]}),
                {0, 3, 4, 1, 5, 2})
          : node.Transpose(
                node.InputAs(0, {s[0], depth, block, block, s[2], s[3]}),
                {0, 1, 4, 2, 5, 3});
  return Output(node,
                node.Reshape(x, {s[0], depth, s[2] * block, s[3] * block}));
}

Outputs SpaceToDepth(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims s, node.ShapeOf(0, 4, 4));
  WELDNN_ASSIGN_OR_RETURN(const int64_t block, BlockSize(node));
  const Dim height = FloorDiv(s[2], block);
  const Dim width = FloorDiv(s[3], block);
  const Operand x = node.InputAs(0, {s[0], s[1], height, block, width, block});
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  const std::string mode = node.String("mode", "DCR");
  if (mode != "DCR" && mode != "CRD") return Unsupported("mode=", mode);
  const Ints order =
      mode == "DCR" ? Ints{0, 3, 5, 1, 2, 4} : Ints{0, 1, 3, 5, 2, 4};
  return Output(node,
                node.Reshape(node.Transpose(x, order),
                             {s[0], s[1] * block * block, height, width}));
}

Outputs CenterCropPad(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(const Dims sizes, node.KnownSizes(1));
  WELDNN_ASSIGN_OR_RETURN(
      const Ints axes,
      ResolveAxes(node.Find<Ints>("axes").value_or(AxisRange(0, input.rank())),
                  input.rank()));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, {std::ssize(axes)}));
  WELDNN_RETURN_IF_ERROR(ValueType(input.data_type, sizes).CheckLimits());
  Operand x = node.Input(0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim& old_size = input.shape[axes[i]];
    const Dim kept = Min(old_size, sizes[i]);
    const Dim before = FloorDiv(sizes[i] - kept, 2);
    x = node.Slice(x, axes[i], FloorDiv(old_size - kept, 2), kept);
    x = node.Pad(x, axes[i], before, sizes[i] - kept - before);
  }
  return Output(node, x);
}

constexpr Converter kConverters[] = {
    {"CenterCropPad", 2, 2, CenterCropPad, Float16::kKept},
    {"DepthToSpace", 1, 1, DepthToSpace, Float16::kKept},
    {"SpaceToDepth", 1, 1, SpaceToDepth, Float16::kKept},
};

}  // namespace

absl::Span<const Converter> RearrangementConverters() { return kConverters; }

}  // namespace weldnn::onnx
