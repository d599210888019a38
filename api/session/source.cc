#include "api/session/source.h"

#include <utility>

#include "absl/strings/match.h"
#include "api/session/ports.h"
#include "api/session/stored.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/weld/header.h"
#include "weldnn/graph_json.h"

namespace weldnn {

absl::Status Source::Locate(const absl::Status& status) const {
  return name.empty() ? status : At(name, status);
}

absl::StatusOr<Source> ReadSource(const std::filesystem::path& path,
                                  const onnx::ExternalData& supplied) {
  if (absl::EqualsIgnoreCase(path.extension().string(), ".json")) {
    WELDNN_ASSIGN_OR_RETURN(Graph graph, ReadGraphJson(path));
    return SourceOf(std::move(graph));
  }
  if (IsWeldName(path)) {
    WELDNN_ASSIGN_OR_RETURN(const weld::Reader file, weld::Reader::Open(path));
    return Source{.content = file};
  }
  WELDNN_ASSIGN_OR_RETURN(const Buffer bytes, MapFile(path));
  return SourceOfOnnx(bytes, path, supplied);
}

absl::StatusOr<Source> SourceOfOnnx(const Buffer& bytes,
                                    const std::filesystem::path& path,
                                    const onnx::ExternalData& supplied) {
  Source source = {path.string()};
  // It is native code, so it is never loaded in an ONNX model's place.
  if (AsText(bytes).starts_with({weld::kMagic.data(), weld::kMagic.size()}))
    return source.Locate(
        Invalid("not an ONNX model, but a .weld file; open it by a name that "
                "ends in .weld"));
  absl::StatusOr<onnx::ModelDef> model = onnx::Parse(bytes, path, supplied);
  WELDNN_RETURN_IF_ERROR(source.Locate(model.status()));
  source.signature = model->signature;
  source.content = *std::move(model);
  return source;
}

Source SourceOf(ModelGraph graph) {
  Source source;
  for (const auto& [name, type] : graph.ports.inputs)
    source.signature.inputs.push_back(Declare(name, type));
  for (const auto& [name, type] : graph.ports.outputs)
    source.signature.outputs.push_back(Declare(name, type));
  if (!graph.indices.empty()) source.signature.outputs.pop_back();
  source.content = std::move(graph);
  return source;
}

Source SourceOf(Graph graph) {
  return SourceOf(WithOwnPorts(std::move(graph)));
}

}  // namespace weldnn
