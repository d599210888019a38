#include "tests/random/to_json.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "graph/sizes.h"
#include "ops/op_table.h"
#include "weldnn/tensor.h"

namespace weldnn::test {
namespace {

using Texts = std::vector<std::string>;

std::string Member(std::string_view key, std::string_view value) {
  return absl::StrCat("\"", key, "\": ", value);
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

std::string String(std::string_view text) {
  return absl::StrCat("\"", text, "\"");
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

std::string TensorText(const Value& value) {
  Texts members = {Member("dataType", String(Name(value.type.data_type))),
                   Member("shape", SizeText(value.type.shape))};
  if (value.constant) {
    const Tensor tensor = {value.type.fixed(), *value.constant};
    Texts elements(tensor.type.element_count());
    for (int64_t i = 0; i < std::ssize(elements); ++i)
      elements[i] = NumberText(tensor.Get(i));
    members.push_back(Member("data", List(elements)));
  }
  return Object(members);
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
  for (const auto& [name, value] : node.attributes.entries()) {
    const auto* number = std::get_if<Number>(&value);
    args.push_back(Member(
        name, number != nullptr ? NumberText(*number) : ToString(value)));
  }
  for (const auto& [name, value] : node.attributes.open_entries()) {
    args.push_back(Member(
        name, std::visit([](const auto& x) { return SizeText(x); }, value)));
  }
  return Object({Member("op", String(info.name)), Member("args", Object(args)),
                 Member("outputs", list(node.results))});
}

}  // namespace

std::string ToJson(const Graph& graph) {
  Texts names;
  Texts constants;
  for (const Value& value : graph.values) {
    names.push_back(absl::StrCat("v", names.size()));
    if (value.constant)
      constants.push_back(Member(names.back(), TensorText(value)));
  }
  Texts inputs;
  for (const auto& [name, id] : graph.inputs)
    inputs.push_back(Member(names[id] = name, TensorText(graph.values[id])));
  Texts nodes;
  for (const Node& node : graph.nodes) nodes.push_back(NodeText(node, names));
  Texts outputs;
  for (const NamedValue& output : graph.outputs) {
    if (std::ranges::count(outputs, String(names[output.value])) == 0)
      outputs.push_back(String(names[output.value]));
  }
  return absl::StrCat("{\"version\": 1,\n", DimsText(graph), "\"inputs\": {",
                      Lines(inputs), "},\n\"constants\": {", Lines(constants),
                      "},\n\"nodes\": [", Lines(nodes),
                      "],\n\"outputs\": ", List(outputs), "}\n");
}

}  // namespace weldnn::test
