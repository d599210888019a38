// Operators that give the same elements another shape.

#include <algorithm>
#include <optional>

#include "base/arithmetic.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// The first input, whose element count `shape` has.
Outputs Reshaped(NodeView& node, const Dims& shape) {
  const ValueType type{node.Bound(0).type.data_type, shape};
  WELDNN_RETURN_IF_ERROR(CheckLimitsAllowingEmpty(type));
  const std::optional<Buffer>& known = node.Bound(0).known;
  if (known && (type.is_fixed() || node.Bound(0).is_empty()))
    return Output(Binding{.type = type, .known = known});
  return Output(node, node.Reshape(node.Input(0), shape));
}

Outputs Reshape(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(const Dims requested, node.KnownSizes(1));
  const auto mismatch = [&] {
    return Invalid("cannot reshape ", input.shape, " to ", requested);
  };
  const bool allow_zero = node.Flag("allowzero");
  Dims shape = node.sizes().Extents(requested);
  Dim* inferred = nullptr;
  Dim product = 1;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    Dim& size = shape[axis];
    if (size == 0 && !allow_zero) {
      if (axis >= input.rank()) return mismatch();
      size = input.shape[axis];
    } else if (size == -1 && inferred == nullptr) {
      inferred = &size;
      continue;
    }
    if (Hint(size) < 0) return mismatch();
    product = product * size;
  }
  if (inferred != nullptr) {
    if (product == 0 || HasNoValue(product)) return mismatch();
    *inferred = FloorDiv(input.element_count(), product);
    product *= *inferred;
  }
  if (!node.sizes().DemandEqual(
          product, input.element_count(),
          absl::StrCat("reshapes ", input.shape, " to ", requested)))
    return mismatch();
  return Reshaped(node, shape);
}

Outputs Flatten(NodeView& node) {
  const Dims& shape = node.Type(0).shape;
  int64_t axis = node.Int("axis", 1);
  if (axis != std::ssize(shape)) {
    WELDNN_ASSIGN_OR_RETURN(axis, ResolveAxis(axis, std::ssize(shape)));
  }
  const auto middle = shape.begin() + axis;
  return Reshaped(node, {Product(Dims(shape.begin(), middle)),
                         Product(Dims(middle, shape.end()))});
}

Outputs Squeeze(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_ASSIGN_OR_RETURN(Ints axes, node.List("axes", 1, /*since=*/13));
  WELDNN_ASSIGN_OR_RETURN(axes, ResolveAxes(axes, input.rank()));
  const bool all = axes.empty() && !node.Has(1);
  Dims shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const Dim& size = input.shape[axis];
    if (all ? !node.sizes().Equal(size, 1, "drops each axis of size 1")
            : std::ranges::count(axes, axis) == 0) {
      shape.push_back(size);
    } else if (!node.sizes().DemandEqual(size, 1, "needs an axis of size 1")) {
      return Invalid("axis ", axis, " of ", input.shape, " must have size 1");
    }
  }
  return Reshaped(node, shape);
}

Outputs Unsqueeze(NodeView& node) {
  Dims shape = node.Type(0).shape;
  WELDNN_ASSIGN_OR_RETURN(Ints axes, node.List("axes", 1, /*since=*/13));
  if (axes.empty() && !node.Has(1)) return Invalid("axes is missing");
  WELDNN_ASSIGN_OR_RETURN(
      axes, ResolveAxes(axes, std::ssize(shape) + std::ssize(axes)));
  std::ranges::sort(axes);
  for (int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return Reshaped(node, shape);
}

constexpr Converter kConverters[] = {
    {"Flatten", 1, 1, Flatten, Float16::kKept},
    {"Reshape", 2, 2, Reshape, Float16::kKept},
    {"Squeeze", 1, 2, Squeeze, Float16::kKept},
    {"Unsqueeze", 1, 2, Unsqueeze, Float16::kKept},
};

}  // namespace

absl::Span<const Converter> ShapeConverters() { return kConverters; }

}  // namespace weldnn::onnx
