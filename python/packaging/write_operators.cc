// Prints weldnn/_operators.py: a typed method for each row of the operator
// table.

#include <cstdio>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ops/op_table.h"

namespace weldnn {
namespace {

using absl::StrCat;

constexpr std::string_view kHead =
    R"("""GraphBuilder's operators, written from the operator table."""

from collections.abc import Sequence
from typing import Literal

from weldnn._operand import BuilderBase, Operand


class Operators(BuilderBase):
)";

// "gatherND" is gather_nd, and "isNaN" is is_nan.
std::string SnakeCase(std::string_view name) {
  std::string result;
  bool follows_capital = false;
  for (const char letter : absl::StrReplaceAll(name, {{"NaN", "Nan"}})) {
    const bool is_capital = absl::ascii_isupper(letter);
    if (is_capital && !follows_capital) result += '_';
    result += absl::ascii_tolower(letter);
    follows_capital = is_capital;
  }
  return result;
}

std::string TypeOf(const AttributeInfo& attribute) {
  std::string choice =
      StrCat("Literal[\"", absl::StrJoin(attribute.choices, "\", \""), "\"]");
  std::string integer = attribute.is_size ? "int | str" : "int";
  switch (attribute.kind) {
    case AttributeKind::kBool:
      return "bool";
    case AttributeKind::kUnsigned:
    case AttributeKind::kSigned:
    case AttributeKind::kLong:
      return integer;
    case AttributeKind::kDouble:
    case AttributeKind::kNumber:
      return "float";
    case AttributeKind::kEnum:
      return choice;
    case AttributeKind::kUnsignedList:
      return StrCat("Sequence[", integer, "]");
    case AttributeKind::kUnsignedOrList:
      return StrCat("int | Sequence[", integer, "]");
    case AttributeKind::kFloatList:
      return "Sequence[float]";
    case AttributeKind::kEnumList:
      break;
  }
  return StrCat("Sequence[", choice, "]");
}

std::string Method(const OpInfo& op) {
  std::vector<std::string> required = {"self"};
  std::vector<std::string> options;
  const auto add_parameter = [&](std::string_view name, const std::string& type,
                                 Passing passing) {
    const std::string parameter = StrCat(SnakeCase(name), ": ", type);
    passing == Passing::kOption
        ? options.push_back(parameter + " | None = None")
        : required.push_back(parameter);
  };
  std::vector<std::string> operands;
  for (const TensorInfo& operand : op.operands) {
    add_parameter(operand.name,
                  op.takes_list() ? "Sequence[Operand]" : "Operand",
                  operand.passing);
    operands.push_back(
        StrCat(op.takes_list() ? "*" : "", SnakeCase(operand.name)));
  }
  std::vector<std::string> attributes;
  for (const AttributeInfo& attribute : op.attributes) {
    add_parameter(attribute.name, TypeOf(attribute), attribute.passing);
    attributes.push_back(
        StrCat(attribute.name, "=", SnakeCase(attribute.name)));
  }
  add_parameter("label", "str", Passing::kOption);
  attributes.emplace_back("label=label");

  const bool gives_list = op.result.passing == Passing::kList;
  return StrCat(
      "    def ", SnakeCase(op.name), "(", absl::StrJoin(required, ", "),
      ", *, ", absl::StrJoin(options, ", "), ") -> ",
      gives_list ? "list[Operand]" : "Operand",
      ":\n        \"\"\"The operator ", op.name,
      " of docs/operators.md.\"\"\"\n        return self._apply(\"", op.name,
      "\", [", absl::StrJoin(operands, ", "), "], ",
      absl::StrJoin(attributes, ", "), gives_list ? ")" : ")[0]", "\n\n");
}

}  // namespace
}  // namespace weldnn

int main() {
  std::string text(weldnn::kHead);
  for (const weldnn::OpInfo& op : weldnn::OpTable()) text += weldnn::Method(op);
  return std::fputs(text.c_str(), stdout) < 0 ? 1 : 0;
}
