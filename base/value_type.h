// The type of a tensor while it is compiled, when its extents may be open.

#ifndef WELDNN_BASE_VALUE_TYPE_H_
#define WELDNN_BASE_VALUE_TYPE_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "base/dim.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

struct ValueType {
  ValueType() = default;
  ValueType(DataType data_type, Dims shape)
      : data_type(data_type), shape(std::move(shape)) {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  ValueType(const TensorType& type) : ValueType(type.data_type, type.shape) {}

  int rank() const { return static_cast<int>(shape.size()); }
  Dim element_count() const { return Product(shape); }
  Dim byte_size() const;

  bool is_fixed() const { return shape.is_fixed(); }
  // Only of a type that is.
  TensorType fixed() const { return {data_type, shape.numbers()}; }
  TensorType hinted() const { return {data_type, Hint(shape)}; }
  // Nothing if an extent has no value there.
  std::optional<TensorType> At(const Sizes& sizes) const;

  // Such as "float32[batch,3,224,224]".
  std::string ToString() const;
  template <typename Sink>
  friend void AbslStringify(Sink& sink, const ValueType& type) {
    sink.Append(type.ToString());
  }

  // As for a TensorType. An open one fails only if it does at every size: the
  // rest is checked with each call.
  absl::Status CheckLimits() const;

  friend bool operator==(const ValueType&, const ValueType&) = default;
  friend auto operator<=>(const ValueType&, const ValueType&) = default;

  DataType data_type = DataType::kFloat32;
  Dims shape;
};

}  // namespace weldnn

#endif  // WELDNN_BASE_VALUE_TYPE_H_
