#include "tests/formats/onnx/models.h"

#include <cstdlib>
#include <fstream>
#include <functional>
#include <memory>
#include <utility>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/dynamic_message.h"
#include "google/protobuf/text_format.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"

namespace weldnn {
namespace {

namespace protobuf = google::protobuf;

// The importer's lite messages have no text format.
const protobuf::Message& ModelPrototype() {
  static const protobuf::Message* const prototype = [] {
    protobuf::FileDescriptorSet files;
    CHECK(files.ParseFromString(
        AsText(MapFile(std::getenv("ONNX_DESCRIPTORS")).value())));
    static auto* const pool = new protobuf::DescriptorPool;
    static auto* const factory = new protobuf::DynamicMessageFactory;
    return factory->GetPrototype(
        pool->BuildFile(files.file(0))->FindMessageTypeByName("ModelProto"));
  }();
  return *prototype;
}

const protobuf::FieldDescriptor* FieldOf(const protobuf::Message& message,
                                         std::string_view name) {
  return message.GetDescriptor()->FindFieldByName(name);
}

const protobuf::Message& Child(const protobuf::Message& message,
                               std::string_view name) {
  return message.GetReflection()->GetMessage(message, FieldOf(message, name));
}

std::vector<std::reference_wrapper<const protobuf::Message>> Children(
    const protobuf::Message& message, std::string_view name) {
  const protobuf::Reflection& reflection = *message.GetReflection();
  const protobuf::FieldDescriptor* field = FieldOf(message, name);
  std::vector<std::reference_wrapper<const protobuf::Message>> children;
  for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
    children.emplace_back(reflection.GetRepeatedMessage(message, field, i));
  }
  return children;
}

std::string Text(const protobuf::Message& message, std::string_view name) {
  return message.GetReflection()->GetString(message, FieldOf(message, name));
}

int ElementType(const protobuf::Message& value_info) {
  const protobuf::Message& type =
      Child(Child(value_info, "type"), "tensor_type");
  return type.GetReflection()->GetInt32(type, FieldOf(type, "elem_type"));
}

std::vector<std::string_view> Items(std::string_view list) {
  if (list.empty()) return {};
  return absl::StrSplit(list, ',');
}

std::string AttributeText(const std::string& attribute) {
  const auto [name, value] =
      std::pair<std::string, std::string>(absl::StrSplit(attribute, '='));
  std::string field = "type: INT i: " + value;
  if (value.front() == '[') {
    field = "type: INTS ints: " + value;
  } else if (absl::ascii_isalpha(value.front()) || value.starts_with("...")) {
    field = "type: STRING s: '" + value + "'";
  } else if (absl::StrContains(value, '.')) {
    field = "type: FLOAT f: " + value;
  }
  return absl::StrCat(" attribute { name: '", name, "' ", field, " }");
}

}  // namespace

std::string Input(std::string_view name, std::string_view dims,
                  int element_type) {
  std::string shape;
  for (std::string_view dim : Items(dims)) {
    shape += absl::ascii_isdigit(dim.front())
                 ? absl::StrCat("dim { dim_value: ", dim, " } ")
                 : absl::StrCat("dim { dim_param: '", dim, "' } ");
  }
  return absl::StrCat("input { name: '", name,
                      "' type { tensor_type { elem_type: ", element_type,
                      " shape { ", shape, "} } } }\n");
}

std::string Floats(std::string_view name, std::string_view dims,
                   std::string_view values) {
  return absl::StrCat("initializer { name: '", name, "' data_type: 1 dims: [",
                      dims, "] float_data: [", values, "] }\n");
}

std::string Numbers(std::string_view name, int element_type,
                    std::string_view dims, std::string_view values) {
  const std::string floats = absl::StrCat(name, "_floats");
  return Floats(floats, dims, values) +
         Call(name, "Cast", floats, {absl::StrCat("to=", element_type)});
}

std::string Int64s(std::string_view name, std::string_view values) {
  return absl::StrCat("initializer { name: '", name,
                      "' data_type: 7 dims: ", Items(values).size(),
                      " int64_data: [", values, "] }\n");
}

std::string Call(std::string_view outputs, std::string_view op,
                 std::string_view inputs,
                 const std::vector<std::string>& attributes) {
  std::string text = absl::StrCat("node { op_type: '", op, "'");
  for (std::string_view name : Items(inputs)) {
    absl::StrAppend(&text, " input: '", name, "'");
  }
  for (std::string_view name : Items(outputs)) {
    absl::StrAppend(&text, " output: '", name, "'");
  }
  for (const std::string& item : attributes) text += AttributeText(item);
  return text + " }\n";
}

std::string Serialize(const std::string& model_text) {
  const std::unique_ptr<protobuf::Message> model(ModelPrototype().New());
  CHECK(protobuf::TextFormat::ParseFromString(model_text, model.get()))
      << model_text;
  return model->SerializeAsString();
}

Outline OutlineOf(const std::string& serialized_model) {
  const std::unique_ptr<protobuf::Message> model(ModelPrototype().New());
  CHECK(model->ParseFromString(serialized_model));
  const protobuf::Message& graph = Child(*model, "graph");
  Outline outline;
  for (const protobuf::Message& input : Children(graph, "input")) {
    outline.inputs.push_back(Text(input, "name"));
    outline.element_types.insert(ElementType(input));
  }
  for (const protobuf::Message& output : Children(graph, "output")) {
    outline.element_types.insert(ElementType(output));
  }
  for (const protobuf::Message& node : Children(graph, "node")) {
    outline.operators.insert(Text(node, "op_type"));
    outline.domains.insert(Text(node, "domain"));
  }
  return outline;
}

std::filesystem::path TestPath(const std::string& name) {
  std::filesystem::path path =
      std::filesystem::path(testing::TempDir()) /
      testing::UnitTest::GetInstance()->current_test_info()->name() / name;
  std::filesystem::create_directories(path.parent_path());
  return path;
}

std::filesystem::path WriteTestFile(const std::string& name,
                                    std::string_view bytes) {
  std::filesystem::path path = TestPath(name);
  // An earlier graph may still map the file of this name.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

absl::StatusOr<Graph> Load(const std::string& graph, int opset,
                           const OnnxOptions& options,
                           std::string_view functions) {
  const std::string model =
      Serialize(absl::StrCat("opset_import { version: ", opset, " } graph { ",
                             graph, " output { name: 'y' } }", functions));
  return LoadOnnx(WriteTestFile("model.onnx", model), options);
}

std::string Result(const std::string& graph, int opset,
                   const OnnxOptions& options, std::string_view functions) {
  const absl::StatusOr<Graph> loaded = Load(graph, opset, options, functions);
  if (!loaded.ok()) {
    return std::pair<std::string, std::string>(
               absl::StrSplit(loaded.status().message(), "model.onnx: "))
        .second;
  }
  std::vector<Tensor> inputs;
  for (const NamedValue& input : loaded->inputs) {
    Tensor& tensor = inputs.emplace_back(
        Tensor::Zeros(loaded->values[input.value].type.fixed()).value());
    for (int64_t i = 0; i < tensor.type.element_count(); ++i) {
      tensor.Set(i, i + 1);
    }
  }
  const Tensor y = EvaluateReference(*loaded, inputs).value().front();
  std::string text = ToString(y.type.shape);
  for (int64_t i = 0; i < y.type.element_count(); ++i) {
    absl::StrAppend(&text, " ", y.Get(i).As<double>());
  }
  return text;
}

}  // namespace weldnn
