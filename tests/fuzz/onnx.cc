// The fuzz target for ONNX models.

#include "weldnn/onnx.h"

#include "base/file.h"
#include "formats/onnx/flow/flow.h"
#include "formats/onnx/import.h"
#include "tests/fuzz/check_graph.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {

absl::Status Read(std::string_view bytes) {
  const std::filesystem::path path = Save(bytes);
  const auto model = onnx::Parse(MapFile(path).value(), path);
  if (model.ok()) onnx::CutIntoStages(*model).IgnoreError();
  return CheckGraph(LoadOnnx(path));
}

}  // namespace weldnn::fuzz
