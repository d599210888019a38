#include "formats/onnx/attribute_reader.h"

#include <algorithm>

namespace weldnn::onnx {

absl::Status AttributeReader::CheckAllAttributesRead() const {
  for (const auto& [name, attribute] : node_.attributes) {
    if (std::ranges::count(read_, &attribute) == 0)
      return Unsupported("attribute ", name, " at opset ", opset_);
  }
  return absl::OkStatus();
}

const AttributeDef* AttributeReader::MarkRead(std::string_view name) {
  const auto entry = node_.attributes.find(name);
  if (entry == node_.attributes.end()) return nullptr;
  if (std::ranges::count(read_, &entry->second) == 0)
    read_.push_back(&entry->second);
  return &entry->second;
}

const AttributeDef* AttributeReader::Lookup(std::string_view name) {
  const AttributeDef* attribute = MarkRead(name);
  const auto* error = std::get_if<absl::Status>(attribute);
  if (error == nullptr) return attribute;
  status_.Update(At(absl::StrCat("attribute ", name), *error));
  return nullptr;
}

absl::StatusOr<int64_t> ResolveAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) {
    return Invalid("axis ", axis, " is out of range for rank ", rank);
  }
  return axis < 0 ? axis + rank : axis;
}

absl::Status CheckInputCount(const NodeDef& node, int min_inputs,
                             int max_inputs,
                             absl::FunctionRef<bool(int input)> is_given) {
  const int count = static_cast<int>(node.inputs.size());
  if (count > max_inputs) {
    return Invalid("there are ", count, " inputs, but at most ", max_inputs,
                   " are allowed");
  }
  const int required =
      max_inputs == kVariadic ? std::max(count, min_inputs) : min_inputs;
  for (int i = 0; i < required; ++i) {
    if (i >= count || !is_given(i)) return Invalid("input ", i, " is missing");
  }
  return absl::OkStatus();
}

bool IsOneOf(std::string_view op, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, op) > 0;
}

std::string Place(const NodeDef& node) {
  return absl::StrCat(node.op, " [", node.label, "]");
}

}  // namespace weldnn::onnx
