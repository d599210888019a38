// A model as it was read, whatever from.

#ifndef WELDNN_API_SESSION_SOURCE_H_
#define WELDNN_API_SESSION_SOURCE_H_

#include <filesystem>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "api/driver/model.h"
#include "formats/onnx/import.h"
#include "runtime/weld/reader.h"
#include "weldnn/signature.h"

namespace weldnn {

struct Source {
  std::string name;  // Of its file, for errors. It may have none.
  // A .weld file's is known only once it is loaded.
  ModelSignature signature;
  std::variant<ModelGraph, onnx::ModelDef, weld::Reader> content;

  // Puts the name ahead of an error.
  absl::Status Locate(const absl::Status& status) const;
};

// By its extension, as Session::Open says.
absl::StatusOr<Source> ReadSource(const std::filesystem::path& path,
                                  const onnx::ExternalData& supplied = {});
absl::StatusOr<Source> SourceOfOnnx(const Buffer& bytes,
                                    const std::filesystem::path& path = {},
                                    const onnx::ExternalData& supplied = {});
Source SourceOf(ModelGraph graph);
Source SourceOf(Graph graph);

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_SOURCE_H_
