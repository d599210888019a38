#include "api/session/source.h"

#include <utility>

#include "absl/strings/match.h"
#include "base/file.h"
#include "base/status.h"
#include "weldnn/graph_json.h"

namespace weldnn {
namespace {

void AddPort(std::vector<DeclaredPort>& ports, const std::string& name,
             const TensorType& type) {
  Settle(ports.emplace_back(name), type);
}

}  // namespace

absl::Status Source::Locate(const absl::Status& status) const {
  return name.empty() ? status : At(name, status);
}

absl::StatusOr<Source> ReadSource(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  if (absl::EqualsIgnoreCase(extension, ".json")) {
    WELDNN_ASSIGN_OR_RETURN(Graph graph, ReadGraphJson(path));
    return SourceOf({std::move(graph)});
  }
  if (absl::EqualsIgnoreCase(extension, ".weld")) {
    WELDNN_ASSIGN_OR_RETURN(const weld::Reader file, weld::Reader::Open(path));
    Source source = {.content = file};
    for (const auto& [name, type] : file.inputs())
      AddPort(source.signature.inputs, name, type);
    return source;
  }
  WELDNN_ASSIGN_OR_RETURN(const Buffer bytes, MapFile(path));
  return SourceOfOnnx(bytes, path);
}

absl::StatusOr<Source> SourceOfOnnx(const Buffer& bytes,
                                    const std::filesystem::path& path) {
  Source source = {path.string()};
  absl::StatusOr<onnx::ModelDef> model = onnx::Parse(bytes, path);
  WELDNN_RETURN_IF_ERROR(source.Locate(model.status()));
  source.signature = model->signature;
  source.content = *std::move(model);
  return source;
}

Source SourceOf(onnx::Specialization graph) {
  Source source;
  const std::vector<Value>& values = graph.graph.values;
  for (const auto& [name, value] : graph.graph.inputs)
    AddPort(source.signature.inputs, name, values[value].type);
  for (const auto& [name, value] : graph.graph.outputs)
    AddPort(source.signature.outputs, name, values[value].type);
  if (!graph.indices.empty()) source.signature.outputs.pop_back();
  source.content = std::move(graph);
  return source;
}

void Settle(DeclaredPort& port, const TensorType& type) {
  port.data_type = type.data_type;
  port.shape.emplace();
  for (const int64_t size : type.shape) port.shape->push_back({size});
}

}  // namespace weldnn
