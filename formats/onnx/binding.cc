#include "formats/onnx/binding.h"

#include <algorithm>

namespace weldnn::onnx {

absl::StatusOr<Binding> Binding::Empty(const TensorType& type) {
  WELDNN_RETURN_IF_ERROR(CheckLimitsAllowingEmpty(type));
  if (type.element_count() != 0) {
    return Invalid("an empty tensor cannot become ", ToString(type));
  }
  return Of(Tensor{type, Buffer()});
}

absl::StatusOr<Operand> Binding::ToOperand(GraphBuilder& builder) {
  if (sequence) return Unsupported("a sequence");
  if (is_empty()) return Unsupported("the empty tensor ", ToString(type));
  if (!operand) operand = builder.Constant(type, *known);
  return *operand;
}

absl::Status CheckLimitsAllowingEmpty(const TensorType& type) {
  TensorType filled = type;
  std::ranges::replace(filled.shape, 0, 1);
  return CheckLimits(filled);
}

}  // namespace weldnn::onnx
