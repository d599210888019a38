#include "formats/graph_json_writer.h"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "graph/sizes.h"
#include "ops/op_table.h"
#include "weldnn/tensor.h"

namespace weldnn {
namespace {

using Texts = std::vector<std::string>;

// Bytes that are not UTF-8, as in a label that was cut short, are replaced.
std::string String(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false,
                                   nlohmann::json::error_handler_t::replace);
}

std::string Member(std::string_view key, std::string_view value) {
  return absl::StrCat(String(key), ": ", value);
}

std::string List(const Texts& items) {
  return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
}

std::string Object(const Texts& members) {
  return absl::StrCat("{", absl::StrJoin(members, ", "), "}");
}

std::string Lines(const Texts& items) {
  return absl::StrCat("\n  ", absl::StrJoin(items, ",\n  "), "\n");
}

std::string NumberText(Number number) {
  const auto x = number.As<double>();
  if (std::isnan(x)) return String("NaN");
  if (std::isinf(x)) return String(x > 0 ? "Infinity" : "-Infinity");
  return x == 0 && std::signbit(x) ? "-0.0" : number.ToString();
}

std::string SizeText(const Dim& size) {
  return size.is_number() ? size.ToString() : String(size.ToString());
}

std::string SizeText(const Dims& sizes) {
  Texts items;
  for (const Dim& size : sizes) items.push_back(SizeText(size));
  return List(items);
}

std::string DimsText(const Graph& graph) {
  Texts dims;
  for (const auto& [name, options] : SymbolsOf(graph)) {
    dims.push_back(
        Member(name, Object({Member("min", SizeText(options.min)),
                             Member("max", SizeText(options.max)),
                             Member("hint", SizeText(options.hint))})));
  }
  return dims.empty() ? "" : absl::StrCat("\"dims\": {", Lines(dims), "},\n");
}

Texts TypeMembers(const ValueType& type) {
  return {Member("dataType", String(Name(type.data_type))),
          Member("shape", SizeText(type.shape))};
}

std::string ConstantText(
    const Value& value,
    const std::function<WeightsPlace(const Buffer&)>& place) {
  Texts members = TypeMembers(value.type);
  if (place) {
    const auto [file, offset] = place(*value.constant);
    members.push_back(Member("file", String(file)));
    members.push_back(Member("offset", absl::StrCat(offset)));
    return Object(members);
  }
  const Tensor tensor = {value.type.fixed(), *value.constant};
  Texts elements(tensor.type.element_count());
  for (int64_t i = 0; i < std::ssize(elements); ++i)
    elements[i] = NumberText(tensor.Get(i));
  members.push_back(Member("data", List(elements)));
  return Object(members);
}

std::string AttributeText(AttributeKind kind, const Attribute& value) {
  const auto* number = std::get_if<Number>(&value);
  if (number == nullptr) return ToString(value);
  // It must be given as finite, and has overflowed in the operands' type.
  if (const auto x = number->As<double>();
      kind == AttributeKind::kDouble && std::isinf(x))
    return NumberText(std::copysign(std::numeric_limits<double>::max(), x));
  return NumberText(*number);
}

std::string NodeText(const Node& node, const Texts& names) {
  const auto list = [&](const std::vector<ValueId>& ids) {
    Texts items;
    for (const ValueId id : ids) items.push_back(String(names[id]));
    return List(items);
  };
  const OpInfo& info = InfoOf(node.op);
  Texts args;
  for (size_t i = 0; i < info.operands.size(); ++i) {
    if (node.operands[i] == kNoValue) continue;
    args.push_back(Member(info.operands[i].name,
                          info.takes_list() ? list(node.operands)
                                            : String(names[node.operands[i]])));
  }
  for (const auto& [name, value] : node.attributes.entries())
    args.push_back(
        Member(name, AttributeText(info.FindAttribute(name)->kind, value)));
  for (const auto& [name, value] : node.attributes.open_entries()) {
    args.push_back(Member(
        name, std::visit([](const auto& x) { return SizeText(x); }, value)));
  }
  if (!node.label.empty()) args.push_back(Member("label", String(node.label)));
  return Object({Member("op", String(info.name)), Member("args", Object(args)),
                 Member("outputs", list(node.results))});
}

}  // namespace

std::string ToJson(const Graph& graph,
                   const std::function<WeightsPlace(const Buffer&)>& place) {
  Texts names;
  Texts constants;
  for (const Value& value : graph.values) {
    names.push_back(absl::StrCat("v", names.size()));
    if (value.constant)
      constants.push_back(Member(names.back(), ConstantText(value, place)));
  }
  Texts inputs;
  for (const auto& [name, id] : graph.inputs)
    inputs.push_back(
        Member(names[id] = name, Object(TypeMembers(graph.values[id].type))));
  Texts nodes;
  for (const Node& node : graph.nodes) nodes.push_back(NodeText(node, names));
  Texts outputs;
  std::set<ValueId> listed;
  for (const NamedValue& output : graph.outputs) {
    if (listed.insert(output.value).second)
      outputs.push_back(String(names[output.value]));
  }
  return absl::StrCat("{\"version\": 1,\n", DimsText(graph), "\"inputs\": {",
                      Lines(inputs), "},\n\"constants\": {", Lines(constants),
                      "},\n\"nodes\": [", Lines(nodes),
                      "],\n\"outputs\": ", List(outputs), "}\n");
}

}  // namespace weldnn
