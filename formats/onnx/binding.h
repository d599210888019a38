// What a name in an ONNX graph stands for while the graph is imported.

#ifndef WELDNN_FORMATS_ONNX_BINDING_H_
#define WELDNN_FORMATS_ONNX_BINDING_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "formats/onnx/model.h"
#include "weldnn/builder.h"
#include "weldnn/tensor.h"

namespace weldnn::onnx {

// A tensor, or a sequence of them. WebNN has neither sequences nor empty
// tensors, so those exist only here; an empty tensor is always known.
struct Binding {
  TensorType type;
  std::optional<Buffer> known;     // The elements, if the import knows them.
  std::optional<Operand> operand;  // Made on first use, for a known tensor.
  std::shared_ptr<std::vector<Binding>> sequence;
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
    return {.type = builder.TypeOf(operand), .operand = operand};
  }
  static absl::StatusOr<Binding> Empty(const TensorType& type);

  bool is_empty() const { return type.element_count() == 0; }
  DataType declared_type() const { return declared.value_or(type.data_type); }

  absl::StatusOr<Operand> ToOperand(GraphBuilder& builder);
};

// CheckLimits, but a dimension may be 0.
absl::Status CheckLimitsAllowingEmpty(const TensorType& type);

// An error for something that ONNX allows and the importer does not handle.
template <typename... Parts>
absl::Status Unsupported(const Parts&... parts) {
  return absl::UnimplementedError(absl::StrCat(parts..., " is not supported"));
}

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_BINDING_H_
