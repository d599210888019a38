// Tensor data that a model keeps in files beside it.

#ifndef WELDNN_FORMATS_WEIGHTS_FILES_H_
#define WELDNN_FORMATS_WEIGHTS_FILES_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "weldnn/buffer.h"

namespace weldnn {

// Maps each file once, and none outside the model's folder: a model from a
// stranger must not be able to read the user's other files. A link may leave
// the folder only for the place that the model itself is linked to, which in
// Hugging Face's cache is two: a repository's blobs, and the shared ones.
class WeightsFiles {
 public:
  // Those that are `supplied` stand in for the files of their names.
  explicit WeightsFiles(std::filesystem::path model,
                        std::map<std::string, Buffer> supplied = {})
      : model_(std::move(model)), files_(std::move(supplied)) {}

  // `name` is relative to the model's folder.
  absl::StatusOr<Buffer> Read(const std::string& name, int64_t offset,
                              int64_t size);

  // Of all the files that have been read from.
  int64_t mapped_bytes() const;

 private:
  std::filesystem::path model_;
  std::map<std::string, Buffer> files_;
};

}  // namespace weldnn

#endif  // WELDNN_FORMATS_WEIGHTS_FILES_H_
