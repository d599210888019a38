// Look-ups in the operator table, whose rows are in op_table.cc.

#include <algorithm>
#include <utility>

#include "ops/op_table.h"
#include "ops/spelling.h"

namespace weldnn {

std::vector<std::string_view> TypeSet::names() const {
  std::vector<std::string_view> names;
  for (DataType type : kDataTypes) {
    if (contains(type)) names.push_back(Name(type));
  }
  return names;
}

OpInfo::OpInfo(Op op, std::string_view name, Signature signature)
    : Signature(std::move(signature)), op(op), name(name) {
  const auto inherit_types = [&](TensorInfo& tensor) {
    if (auto source = FindOperand(tensor.same_type_as)) {
      tensor.types = operands[*source].types;
    }
  };
  std::ranges::for_each(operands, inherit_types);
  inherit_types(result);
}

std::optional<size_t> OpInfo::FindOperand(std::string_view operand) const {
  const auto found = std::ranges::find(operands, operand, &TensorInfo::name);
  if (found == operands.end()) return std::nullopt;
  return found - operands.begin();
}

const AttributeInfo* OpInfo::FindAttribute(std::string_view attribute) const {
  const auto found =
      std::ranges::find(attributes, attribute, &AttributeInfo::name);
  return found == attributes.end() ? nullptr : &*found;
}

std::string OpInfo::OperandName(size_t index) const {
  std::string operand_name(operand(index).name);
  if (takes_list()) operand_name += "[" + std::to_string(index) + "]";
  return operand_name;
}

const OpInfo& InfoOf(Op op) { return OpTable()[static_cast<size_t>(op)]; }

std::string_view Name(Op op) { return InfoOf(op).name; }

absl::StatusOr<Op> ParseOp(std::string_view name) {
  std::vector<std::string_view> names;
  for (const OpInfo& info : OpTable()) {
    if (info.name == name) return info.op;
    names.push_back(info.name);
  }
  return UnknownName("operator", name, names);
}

}  // namespace weldnn
