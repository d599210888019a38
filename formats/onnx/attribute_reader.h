// A node's attributes, as the code for its operator reads them.

#ifndef WELDNN_FORMATS_ONNX_ATTRIBUTE_READER_H_
#define WELDNN_FORMATS_ONNX_ATTRIBUTE_READER_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/status.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

// It keeps the first error, and goes on with defaults. An operator need not
// check for what it does not handle: an attribute that it has not read is an
// error.
class AttributeReader {
 public:
  AttributeReader(const NodeDef& node, int64_t opset)
      : node_(node), opset_(node.opset.value_or(opset)) {}

  const std::string& op() const { return node_.op; }
  int64_t opset() const { return opset_; }
  const std::vector<std::string>& outputs() const { return node_.outputs; }
  bool Wants(size_t output) const {
    return output < outputs().size() && !outputs()[output].empty();
  }

  // T is one of AttributeDef's alternatives.
  template <typename T>
  std::optional<T> Find(std::string_view name);
  template <typename T>
  absl::StatusOr<T> Required(std::string_view name);
  int64_t Int(std::string_view name, int64_t fallback) {
    return Find<int64_t>(name).value_or(fallback);
  }
  bool Flag(std::string_view name, bool fallback = false) {
    return Int(name, fallback ? 1 : 0) != 0;
  }
  double Float(std::string_view name, double fallback) {
    return Find<double>(name).value_or(fallback);
  }
  std::string String(std::string_view name, const std::string& fallback) {
    return Find<std::string>(name).value_or(fallback);
  }
  // For an attribute that cannot change the results.
  void Ignore(std::string_view name) { MarkRead(name); }

  // The first error in using an input or an attribute.
  const absl::Status& status() const { return status_; }
  absl::Status CheckAllAttributesRead() const;

 protected:
  const NodeDef& node_;
  absl::Status status_;

 private:
  // These give null if the node lacks it, and the second if it is unreadable.
  const AttributeDef* MarkRead(std::string_view name);
  const AttributeDef* Lookup(std::string_view name);

  int64_t opset_;
  absl::InlinedVector<const AttributeDef*, 8> read_;
};

// Counts a negative axis from the end, and checks the range.
absl::StatusOr<int64_t> ResolveAxis(int64_t axis, int64_t rank);

// `is_given` tells whether an input was not left out.
inline constexpr int kVariadic = INT32_MAX;
absl::Status CheckInputCount(const NodeDef& node, int min_inputs,
                             int max_inputs,
                             absl::FunctionRef<bool(int input)> is_given);

bool IsOneOf(std::string_view op, std::initializer_list<std::string_view> ops);

// Such as "Conv [stem]".
std::string Place(const NodeDef& node);

// An error for something that ONNX allows and the importer does not handle.
template <typename... Parts>
absl::Status Unsupported(const Parts&... parts) {
  return absl::UnimplementedError(absl::StrCat(parts..., " is not supported"));
}

template <typename T>
std::optional<T> AttributeReader::Find(std::string_view name) {
  const AttributeDef* attribute = Lookup(name);
  if (attribute == nullptr) return std::nullopt;
  if (const T* value = std::get_if<T>(attribute)) return *value;
  status_.Update(Invalid("attribute ", name, " is of the wrong kind"));
  return std::nullopt;
}

template <typename T>
absl::StatusOr<T> AttributeReader::Required(std::string_view name) {
  if (std::optional<T> value = Find<T>(name)) return *std::move(value);
  WELDNN_RETURN_IF_ERROR(status());
  return Invalid("attribute ", name, " is missing");
}

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_ATTRIBUTE_READER_H_
