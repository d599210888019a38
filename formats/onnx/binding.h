// What a name in an ONNX graph stands for while the graph is imported.

#ifndef WELDNN_FORMATS_ONNX_BINDING_H_
#define WELDNN_FORMATS_ONNX_BINDING_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "base/value_type.h"
#include "formats/onnx/attribute_reader.h"
#include "formats/onnx/model.h"
#include "weldnn/builder.h"
#include "weldnn/tensor.h"

namespace weldnn::onnx {

// An element of a tensor that was computed from open sizes: an integer, or the
// floating-point number that is nearest to a fraction.
struct SizeElement {
  Dim numerator;
  Dim denominator = 1;  // Positive.
};

// No element of an integer tensor is outside these.
struct Bounds {
  Dim least;
  Dim greatest;
  bool are_reached = false;  // Both are among the elements.
};

// A tensor, or a sequence of them. WebNN has neither sequences nor empty
// tensors, so those exist only here; an empty tensor is always known. It has
// the number 0 for an extent: one that is open is never 0.
struct Binding {
  ValueType type;
  std::optional<Buffer> known;     // The elements, if the import knows them.
  std::optional<Operand> operand;  // Made on first use, for a known tensor.
  std::shared_ptr<std::vector<Binding>> sequence;
  // In place of `known`, for a small tensor with open sizes among its elements.
  std::shared_ptr<const std::vector<SizeElement>> sizes;
  // For indices that would be known but for an open size.
  std::optional<Bounds> bounds;
  std::optional<size_t> origin;  // Among the import's Origins, if not known.
  bool wanted = false;           // A node failed for want of the elements.
  // What the model calls it. That may be float16 where `type` has float32.
  std::optional<DataType> declared;
  bool is_bool = false;  // It is held as uint8, with 0 and 1.

  static Binding Of(const Tensor& tensor) { return {tensor.type, tensor.data}; }
  static Binding Of(const TensorDef& tensor) {
    return {
        .type = tensor.type, .known = tensor.data, .is_bool = tensor.is_bool};
  }
  static Binding Of(const GraphBuilder& builder, Operand operand) {
    return {
        .type = {builder.TypeOf(operand).data_type, builder.ShapeOf(operand)},
        .operand = operand};
  }
  static absl::StatusOr<Binding> Empty(const ValueType& type);
  // It is `known` if all elements are numbers.
  static absl::StatusOr<Binding> OfSizes(const TensorType& type,
                                         std::vector<SizeElement> elements);

  bool is_empty() const { return std::ranges::count(type.shape, Dim(0)) > 0; }
  DataType declared_type() const { return declared.value_or(type.data_type); }

  // Adds the symbols of its `sizes`.
  void CollectHeldSymbols(Symbols& symbols) const;
  // Only of one that is known or holds sizes.
  absl::StatusOr<Tensor> AtHints() const;

  absl::StatusOr<Operand> ToOperand(GraphBuilder& builder);
};

// CheckLimits, but a dimension may be 0.
absl::Status CheckLimitsAllowingEmpty(const ValueType& type);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_BINDING_H_
