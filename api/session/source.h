// A model as it was read, whatever from.

#ifndef WELDNN_API_SESSION_SOURCE_H_
#define WELDNN_API_SESSION_SOURCE_H_

#include <filesystem>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "formats/onnx/import.h"
#include "runtime/weld/reader.h"
#include "weldnn/port.h"
#include "weldnn/signature.h"

namespace weldnn {

struct Source {
  std::string name;  // Of its file, for errors. It may have none.
  // A file's outputs are known only once it is loaded.
  ModelSignature signature;
  // Any graph counts as a specialization.
  std::variant<onnx::Specialization, onnx::ModelDef, weld::Reader> content;

  // Puts the name ahead of an error.
  absl::Status Locate(const absl::Status& status) const;
};

// By its extension, as Session::Open says.
absl::StatusOr<Source> ReadSource(const std::filesystem::path& path);
absl::StatusOr<Source> SourceOfOnnx(const Buffer& bytes,
                                    const std::filesystem::path& path = {});
Source SourceOf(onnx::Specialization graph);

// Fills in what `port` leaves out or open.
void Settle(DeclaredPort& port, const TensorType& type);

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_SOURCE_H_
