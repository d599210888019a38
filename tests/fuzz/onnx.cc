// The fuzz target for ONNX models.

#include "weldnn/onnx.h"

#include "tests/fuzz/check_graph.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {

absl::Status Read(std::string_view bytes) {
  return CheckGraph(LoadOnnx(Save(bytes)));
}

}  // namespace weldnn::fuzz
