#include "weldnn/graph_json.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/file.h"
#include "base/out_of_memory.h"
#include "formats/file_kind.h"
#include "formats/graph_json_parts.h"
#include "formats/graph_json_sizes.h"
#include "formats/graph_json_syntax.h"
#include "formats/weights_files.h"
#include "graph/sizes.h"
#include "ops/op_table.h"
#include "ops/spelling.h"
#include "ops/validate.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using json::Json;

// Of all the constants that one number fills, which cost a file a line each.
constexpr int64_t kMaxFilledBytes = int64_t{1} << 30;

absl::StatusOr<double> ToDouble(const Json& json) {
  WELDNN_ASSIGN_OR_RETURN(const Number number, NumberFromJson(json));
  return number.As<double>();
}

// Ranges, lengths and choices are for validation to check.
absl::StatusOr<Attribute> ToAttribute(AttributeKind kind, const Json& json) {
  switch (kind) {
    case AttributeKind::kBool:
      return json::ToBool(json);
    case AttributeKind::kUnsigned:
    case AttributeKind::kSigned:
    case AttributeKind::kLong:
      return json::ToInteger(json);
    case AttributeKind::kDouble:
    case AttributeKind::kNumber:
      return NumberFromJson(json);
    case AttributeKind::kEnum:
      return json::ToString(json);
    case AttributeKind::kUnsignedOrList:
      if (!json.is_array()) return json::ToInteger(json);
      [[fallthrough]];
    case AttributeKind::kUnsignedList:
      return json::ToIntegers(json);
    case AttributeKind::kFloatList:
      return json::ToList(json, ToDouble);
    case AttributeKind::kEnumList:
      break;
  }
  return json::ToStrings(json);
}

// Whether it is a string or a list that holds one.
bool HasFormula(const Json& json) {
  return json.is_string() ||
         (json.is_array() && std::ranges::any_of(json, &Json::is_string));
}

absl::Status ReadSizes(std::string_view name, const Json& json,
                       const Symbols& symbols, Attributes& attributes) {
  const auto to_size = [&](const Json& item) -> absl::StatusOr<Dim> {
    if (!item.is_string()) return json::ToInteger(item);
    return ParseDim(item.get_ref<const std::string&>(), symbols);
  };
  if (json.is_array()) {
    WELDNN_ASSIGN_OR_RETURN(Dims sizes, json::ToList(json, to_size));
    attributes.SetSizes(name, std::move(sizes));
  } else {
    WELDNN_ASSIGN_OR_RETURN(Dim size, to_size(json));
    attributes.SetSize(name, std::move(size));
  }
  return absl::OkStatus();
}

absl::StatusOr<Attributes> ToAttributes(const OpInfo& info, const Json& args,
                                        const Symbols& symbols) {
  Attributes attributes;
  for (const AttributeInfo& attribute : info.attributes) {
    const auto given = args.find(attribute.name);
    if (given == args.end()) continue;
    if (attribute.is_size && HasFormula(*given)) {
      WELDNN_RETURN_IF_ERROR(
          At(attribute.name,
             ReadSizes(attribute.name, *given, symbols, attributes)));
      continue;
    }
    const auto convert = [&](const Json& json) {
      return ToAttribute(attribute.kind, json);
    };
    WELDNN_ASSIGN_OR_RETURN(Attribute value,
                            json::Member(args, attribute.name, convert));
    attributes.Set(attribute.name, std::move(value));
  }
  return attributes;
}

absl::StatusOr<std::string> ToLabel(const Json& args) {
  if (!args.contains("label")) return "";
  return json::Member(args, "label", json::ToString);
}

json::Keys AttributeNames(const OpInfo& info) {
  json::Keys names;
  for (const AttributeInfo& attribute : info.attributes)
    names.push_back(attribute.name);
  names.emplace_back("label");
  return names;
}

json::Keys ArgumentNames(const OpInfo& info) {
  json::Keys names;
  for (const TensorInfo& operand : info.operands) names.push_back(operand.name);
  for (std::string_view name : AttributeNames(info)) names.push_back(name);
  return names;
}

absl::StatusOr<const Json*> ToObject(const Json& json) {
  if (!json.is_object()) return json::Expected("an object", json);
  return &json;
}

class GraphReader {
 public:
  explicit GraphReader(std::optional<WeightsFiles> weights)
      : weights_(std::move(weights)) {}

  absl::StatusOr<Graph> Read(const Json& graph) {
    const absl::Status keys = json::CheckKeys(
        graph, {"version", "dims", "inputs", "constants", "nodes", "outputs"});
    // The version comes first: another one may well have other keys.
    if (!graph.contains("version")) WELDNN_RETURN_IF_ERROR(keys);
    WELDNN_ASSIGN_OR_RETURN(const int64_t version,
                            json::Member(graph, "version", json::ToInteger));
    if (version != 1)
      return Invalid("version is ", version,
                     ", but only version 1 can be read");
    WELDNN_RETURN_IF_ERROR(keys);
    WELDNN_RETURN_IF_ERROR(ReadSection(graph, "dim", &GraphReader::ReadDim));
    WELDNN_RETURN_IF_ERROR(
        ReadSection(graph, "input", &GraphReader::ReadInput));
    for (const auto& [name, options] : declared_) {
      if (!symbols_.contains(name))
        return Invalid("dim ", Quoted(name), ": no input has it");
    }
    WELDNN_RETURN_IF_ERROR(
        ReadSection(graph, "constant", &GraphReader::ReadConstant));
    if (const auto nodes = graph.find("nodes"); nodes != graph.end()) {
      if (!nodes->is_array())
        return At("nodes", json::Expected("a list", *nodes));
      for (size_t i = 0; i < nodes->size(); ++i) {
        WELDNN_RETURN_IF_ERROR(
            At(absl::StrCat("node ", i), ReadNode((*nodes)[i])));
      }
    }
    WELDNN_ASSIGN_OR_RETURN(const auto names,
                            json::Member(graph, "outputs", json::ToStrings));
    NamedOperands outputs;
    for (const std::string& name : names) {
      WELDNN_ASSIGN_OR_RETURN(const Operand operand, Find("outputs", name));
      outputs.emplace_back(name, operand);
    }
    return builder_.Build(outputs);
  }

 private:
  using Operands = std::vector<std::optional<Operand>>;
  using ReadEntry = absl::Status (GraphReader::*)(const std::string& name,
                                                  const Json& json);

  // "dims", "inputs" or "constants": an object of named entries, which may be
  // left out.
  absl::Status ReadSection(const Json& graph, const std::string& what,
                           ReadEntry read) {
    if (!graph.contains(what + "s")) return absl::OkStatus();
    WELDNN_ASSIGN_OR_RETURN(const Json* section,
                            json::Member(graph, what + "s", ToObject));
    for (const auto& [name, entry] :
         section->get_ref<const Json::object_t&>()) {
      WELDNN_RETURN_IF_ERROR(
          At(what + " " + Quoted(name), (this->*read)(name, entry)));
    }
    return absl::OkStatus();
  }

  absl::Status ReadDim(const std::string& name, const Json& json) {
    WELDNN_ASSIGN_OR_RETURN(declared_[name], DimOptionsFromJson(json));
    return CheckSymbol({name, declared_[name]});
  }

  absl::Status ReadInput(const std::string& name, const Json& json) {
    WELDNN_RETURN_IF_ERROR(json::CheckKeys(json, {"dataType", "shape"}));
    WELDNN_ASSIGN_OR_RETURN(const ValueType type,
                            InputTypeFromJson(json, declared_));
    CollectSymbols(type.shape, symbols_);
    return Define(name, builder_.Input(name, type.data_type, type.shape));
  }

  absl::Status ReadConstant(const std::string& name, const Json& json) {
    WELDNN_RETURN_IF_ERROR(
        json::CheckKeys(json, {"dataType", "shape", "data", "file", "offset"}));
    const bool in_file = json.contains("file") || json.contains("offset");
    if (in_file && json.contains("data")) {
      return Invalid(R"("data" is given, so "file" and "offset" must not be)");
    }
    WELDNN_ASSIGN_OR_RETURN(const Tensor tensor,
                            in_file ? ReadWeights(json) : ReadData(json));
    return Define(name, builder_.Constant(tensor));
  }

  absl::StatusOr<Tensor> ReadData(const Json& json) {
    WELDNN_ASSIGN_OR_RETURN(const TensorType type, TensorTypeFromJson(json));
    return json::Member(
        json, "data", [&](const Json& data) -> absl::StatusOr<Tensor> {
          if (!data.is_array()) filled_bytes_ += type.byte_size();
          if (filled_bytes_ > kMaxFilledBytes) {
            return Invalid(
                "with ", ToString(type),
                ", the constants that one number fills exceed the limit of ",
                kMaxFilledBytes >> 30, " GiB; use expand, or a weights file");
          }
          return TensorFromJson(type, data);
        });
  }

  absl::StatusOr<Tensor> ReadWeights(const Json& json) {
    if (!weights_)
      return Invalid(
          "only a model that is read from a file can have a weights file");
    WELDNN_ASSIGN_OR_RETURN(const TensorType type, TensorTypeFromJson(json));
    WELDNN_ASSIGN_OR_RETURN(const std::string file,
                            json::Member(json, "file", json::ToString));
    int64_t offset = 0;
    if (json.contains("offset")) {
      WELDNN_ASSIGN_OR_RETURN(offset,
                              json::Member(json, "offset", json::ToInteger));
    }
    WELDNN_ASSIGN_OR_RETURN(const Buffer data,
                            weights_->Read(file, offset, type.byte_size()));
    return Tensor{type, data};
  }

  absl::Status ReadNode(const Json& node) {
    WELDNN_RETURN_IF_ERROR(json::CheckKeys(node, {"op", "args", "outputs"}));
    WELDNN_ASSIGN_OR_RETURN(const std::string op_name,
                            json::Member(node, "op", json::ToString));
    WELDNN_ASSIGN_OR_RETURN(const Op op, ParseOp(op_name));
    WELDNN_ASSIGN_OR_RETURN(const Json* args,
                            json::Member(node, "args", ToObject));
    WELDNN_ASSIGN_OR_RETURN(const auto names,
                            json::Member(node, "outputs", json::ToStrings));
    WELDNN_ASSIGN_OR_RETURN(const std::string label, ToLabel(*args));

    const OpInfo& info = InfoOf(op);
    const std::string place = Describe(op, label);
    WELDNN_RETURN_IF_ERROR(
        At(place, json::CheckKeys(*args, ArgumentNames(info))));
    const absl::StatusOr<Operands> operands = ReadOperands(info, *args);
    WELDNN_RETURN_IF_ERROR(At(place, operands.status()));
    absl::StatusOr<Attributes> attributes = ToAttributes(info, *args, symbols_);
    WELDNN_RETURN_IF_ERROR(At(place, attributes.status()));
    const std::vector<Operand> results =
        builder_.Apply(op, *operands, *std::move(attributes), label);
    WELDNN_RETURN_IF_ERROR(builder_.status());

    if (names.size() != results.size()) {
      return Invalid(place, ": outputs is ", ToString(names),
                     ", but its length must be ", results.size());
    }
    for (size_t i = 0; i < names.size(); ++i) {
      WELDNN_RETURN_IF_ERROR(At(place, Define(names[i], results[i])));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Operands> ReadOperands(const OpInfo& info,
                                        const Json& args) const {
    Operands operands;
    for (const TensorInfo& operand : info.operands) {
      if (info.takes_list()) {
        WELDNN_ASSIGN_OR_RETURN(
            const auto names,
            json::Member(args, operand.name, json::ToStrings));
        for (const std::string& name : names) {
          WELDNN_ASSIGN_OR_RETURN(operands.emplace_back(),
                                  Find(operand.name, name));
        }
      } else if (args.contains(operand.name)) {
        WELDNN_ASSIGN_OR_RETURN(
            const std::string name,
            json::Member(args, operand.name, json::ToString));
        WELDNN_ASSIGN_OR_RETURN(operands.emplace_back(),
                                Find(operand.name, name));
      } else {
        operands.emplace_back();
      }
    }
    return operands;
  }

  absl::Status Define(const std::string& name, Operand operand) {
    WELDNN_RETURN_IF_ERROR(builder_.status());
    if (defined_.emplace(name, operand).second) return absl::OkStatus();
    return Invalid(Quoted(name),
                   " is already defined, but a name must be unique");
  }

  absl::StatusOr<Operand> Find(std::string_view place,
                               const std::string& name) const {
    if (const auto found = defined_.find(name); found != defined_.end())
      return found->second;
    json::Keys known;
    for (const auto& [other, operand] : defined_) known.push_back(other);
    return At(place, UnknownName("operand", name, known));
  }

  std::optional<WeightsFiles> weights_;
  int64_t filled_bytes_ = 0;
  Symbols declared_;  // In "dims".
  Symbols symbols_;   // Those of the inputs.
  GraphBuilder builder_;
  std::map<std::string, Operand> defined_;
};

absl::StatusOr<Graph> ReadText(std::string_view text,
                               std::optional<WeightsFiles> weights) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<Graph> {
    json::Document document;
    WELDNN_RETURN_IF_ERROR(document.Parse(text));
    return GraphReader(std::move(weights)).Read(document.root());
  });
}

}  // namespace

absl::StatusOr<Graph> ReadGraphJson(const std::filesystem::path& path) {
  WELDNN_ASSIGN_OR_RETURN(const Buffer file, MapFile(path));
  absl::StatusOr<Graph> graph = ReadText(AsText(file), WeightsFiles(path));
  WELDNN_RETURN_IF_ERROR(
      At(path.string(), ExplainModelError(AsText(file), graph.status())));
  return graph;
}

absl::StatusOr<Graph> ParseGraphJson(std::string_view text) {
  return ReadText(text, std::nullopt);
}

absl::StatusOr<Graph> ParseGraphJsonWith(std::string_view text,
                                         std::map<std::string, Buffer> files) {
  return ReadText(text, WeightsFiles({}, std::move(files)));
}

absl::StatusOr<LabelledAttributes> ParseAttributes(Op op, std::string_view text,
                                                   const Symbols& symbols) {
  json::Document document;
  WELDNN_RETURN_IF_ERROR(At(Name(op), document.Parse(text)));
  const Json& args = document.root();
  WELDNN_ASSIGN_OR_RETURN(const std::string label, ToLabel(args));
  const std::string place = Describe(op, label);
  WELDNN_RETURN_IF_ERROR(
      At(place, json::CheckKeys(args, AttributeNames(InfoOf(op)))));
  absl::StatusOr<Attributes> attributes =
      ToAttributes(InfoOf(op), args, symbols);
  WELDNN_RETURN_IF_ERROR(At(place, attributes.status()));
  return LabelledAttributes{*std::move(attributes), label};
}

absl::StatusOr<Graph> GraphFromJson(const Json& json) {
  return GraphReader(std::nullopt).Read(json);
}

}  // namespace weldnn
