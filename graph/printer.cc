#include "graph/printer.h"

#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ops/op_table.h"
#include "ops/spelling.h"
#include "ops/validate.h"
#include "weldnn/tensor.h"

namespace weldnn {
namespace {

constexpr int64_t kMostElementsShown = 8;

std::string Names(const std::vector<ValueId>& ids) {
  return absl::StrCat("%", absl::StrJoin(ids, ", %"));
}

std::string Definition(const Graph& graph, const std::vector<ValueId>& ids,
                       std::string_view source) {
  const std::string types =
      absl::StrJoin(ids, ", ", [&](std::string* out, ValueId id) {
        *out += graph.values[id].type.ToString();
      });
  return absl::StrCat(Names(ids), " = ", source, " : ", types, "\n");
}

std::string ConstantText(const Tensor& tensor) {
  const int64_t count = tensor.type.element_count();
  if (count > kMostElementsShown) return "constant";
  std::vector<std::string> elements(count);
  for (int64_t i = 0; i < count; ++i) elements[i] = tensor.Get(i).ToString();
  return absl::StrCat("constant [", absl::StrJoin(elements, ","), "]");
}

bool IsDefault(const AttributeInfo& info, const Attribute& value,
               DataType data_type) {
  if (!info.default_value) return false;
  const auto* number = std::get_if<Number>(&*info.default_value);
  return ToString(value) == ToString(number != nullptr
                                         ? number->CastTo(data_type)
                                         : *info.default_value);
}

std::string NodeText(const Graph& graph, const Node& node) {
  const OpInfo& info = InfoOf(node.op);
  std::vector<std::string> arguments;
  if (info.takes_list()) {
    arguments.push_back(
        absl::StrCat(info.operand(0).name, "=[", Names(node.operands), "]"));
  } else {
    for (size_t i = 0; i < node.operands.size(); ++i) {
      if (node.operands[i] == kNoValue) continue;
      arguments.push_back(
          absl::StrCat(info.operand(i).name, "=%", node.operands[i]));
    }
  }
  const DataType data_type =
      graph.values[(node.operands.empty() ? node.results : node.operands)[0]]
          .type.data_type;
  for (const AttributeInfo& attribute : info.attributes) {
    if (!node.attributes.Has(attribute.name)) continue;
    if (const auto open = node.attributes.open_entries().find(attribute.name);
        open != node.attributes.open_entries().end()) {
      arguments.push_back(std::visit(
          [&](const auto& sizes) {
            return absl::StrCat(attribute.name, "=", sizes);
          },
          open->second));
      continue;
    }
    const Attribute& value =
        node.attributes.entries().find(attribute.name)->second;
    if (IsDefault(attribute, value, data_type)) continue;
    arguments.push_back(absl::StrCat(attribute.name, "=", ToString(value)));
  }
  return absl::StrCat(Describe(node.op, node.label), "(",
                      absl::StrJoin(arguments, ", "), ")");
}

}  // namespace

std::string ToString(const Graph& graph) {
  std::string text;
  for (const auto& [name, id] : graph.inputs) {
    text += Definition(graph, {id}, "input " + Quoted(name));
  }
  for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
    const auto& [type, constant] = graph.values[id];
    if (constant)
      text += Definition(graph, {id}, ConstantText({type.fixed(), *constant}));
  }
  for (const Node& node : graph.nodes) {
    text += Definition(graph, node.results, NodeText(graph, node));
  }
  for (const auto& [name, id] : graph.outputs) {
    absl::StrAppend(&text, "output ", Quoted(name), " = %", id, "\n");
  }
  for (const Constraint& constraint : graph.constraints) {
    absl::StrAppend(
        &text,
        constraint.kind == Constraint::Kind::kGuard ? "guard " : "demand ",
        constraint.ToString(), " : ", constraint.reason, "\n");
  }
  return text;
}

}  // namespace weldnn
