// Tensor data that a model keeps in other files.

#ifndef WELDNN_FORMATS_ONNX_EXTERNAL_DATA_H_
#define WELDNN_FORMATS_ONNX_EXTERNAL_DATA_H_

#include <cstdint>
#include <filesystem>
#include <utility>

#include "absl/status/statusor.h"
#include "base/buffer.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

// Maps each file once, and none outside the model's folder.
class ExternalData {
 public:
  explicit ExternalData(std::filesystem::path model)
      : model_(std::move(model)) {}

  // The `size` bytes that a tensor's "location" and "offset" point to.
  absl::StatusOr<Buffer> Read(const NameMap<std::string>& entries,
                              int64_t size);

 private:
  absl::StatusOr<Buffer> Map(const std::string& location);

  std::filesystem::path model_;
  NameMap<Buffer> files_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_EXTERNAL_DATA_H_
