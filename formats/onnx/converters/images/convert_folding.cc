// Operators that put the elements of windows back where they came from.

#include <algorithm>
#include <vector>

#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/images/window.h"

namespace weldnn::onnx {
namespace {

Outputs Col2Im(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims input, node.ShapeOf(0, 3, 3));
  WELDNN_ASSIGN_OR_RETURN(const Dims image, node.KnownSizes(1));
  WELDNN_ASSIGN_OR_RETURN(const Ints block, node.KnownInts(2));
  const size_t rank = image.size();
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, {rank}));
  WELDNN_RETURN_IF_ERROR(ValueType(DataType::kUint8, image).CheckLimits());
  WELDNN_RETURN_IF_ERROR(CheckLimits({DataType::kUint8, block}));
  WELDNN_ASSIGN_OR_RETURN(const Ints strides,
                          AxisList(node, "strides", rank, 1));
  WELDNN_ASSIGN_OR_RETURN(const Ints dilations,
                          AxisList(node, "dilations", rank, 1));
  WELDNN_ASSIGN_OR_RETURN(const Ints pads, AxisList(node, "pads", 2 * rank, 0));
  std::vector<WindowAxis> axes;
  Dims counts;
  for (size_t i = 0; i < rank; ++i) {
    axes.push_back({image[i], block[i], strides[i], dilations[i], pads[i],
                    pads[rank + i]});
    counts.push_back(axes.back().count());
  }
  int64_t taps = ElementCount(block);
  Dims shape = {input[0], FloorDiv(input[1], taps)};
  WELDNN_RETURN_IF_ERROR(
      node.ExpectShape(0, {shape[0], shape[1] * taps, Product(counts)}));
  // An axis at a time, from the first.
  Operand x = node.Input(0);
  for (size_t i = 0; i < rank; ++i) {
    taps /= block[i];
    const Dim outer = Product(shape);
    const Dim rest = Product(
        Dims(counts.begin() + static_cast<ptrdiff_t>(i) + 1, counts.end()));
    x = node.Transpose(
        node.Reshape(x, {outer, block[i], taps, counts[i], rest}),
        {0, 1, 3, 2, 4});
    x = FoldAxis(node,
                 node.Reshape(x, {outer, block[i], counts[i], taps * rest}),
                 axes[i], counts[i]);
    shape.push_back(image[i]);
  }
  return Output(node, node.Reshape(x, shape));
}

Outputs MaxUnpool(NodeView& node) {
  constexpr int kNoFilter = 3;
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(0, 3));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, shape));
  WELDNN_ASSIGN_OR_RETURN(const Window window, ReadWindow(node, kNoFilter));
  const Dim count = Product(shape);
  for (int back = 1; back <= SpatialRank(node); ++back) {
    const WindowAxis& axis = window.axes.end()[-back];
    shape.end()[-back] = (axis.size - 1) * axis.stride + axis.kernel -
                         axis.pad_begin - axis.pad_end;
  }
  if (node.Has(2)) {
    // ONNX's tests count the indices in one shape, and ONNX Runtime in the
    // other.
    WELDNN_ASSIGN_OR_RETURN(const Dims given, node.KnownSizes(2));
    const auto agree = [&](const Dim& a, const Dim& b) {
      return node.sizes().Equal(a, b, "gives the shape that was pooled");
    };
    if (!std::ranges::equal(given, shape, agree))
      return Unsupported("an output_shape other than ", shape);
  }
  WELDNN_RETURN_IF_ERROR(CheckIndices(node, 1, {Product(shape)}));
  const Operand y =
      node.Apply(Op::kScatterElements,
                 {node.Full({node.Type(0).data_type, {Product(shape)}}, 0),
                  node.InputAs(1, {count}), node.InputAs(0, {count})});
  return Output(node, node.Reshape(y, shape));
}

constexpr Converter kConverters[] = {
    {"Col2Im", 3, 3, Col2Im},
    {"MaxUnpool", 2, 3, MaxUnpool, Float16::kKept},
};

}  // namespace

absl::Span<const Converter> FoldingConverters() { return kConverters; }

}  // namespace weldnn::onnx
