#include "formats/file_kind.h"

#include <cstdint>

#include "absl/strings/match.h"
#include "base/status.h"

namespace weldnn {

absl::Status CheckIsNoLfsPointer(std::string_view file) {
  if (!file.starts_with("version https://git-lfs")) return absl::OkStatus();
  return Invalid(
      "is a Git LFS pointer, not the file itself; fetch that with `git lfs "
      "pull`");
}

absl::Status ExplainModelError(std::string_view file,
                               const absl::Status& status) {
  if (status.ok()) return status;
  WELDNN_RETURN_IF_ERROR(CheckIsNoLfsPointer(file));
  const std::string_view head = file.substr(0, 256);
  // torch.save writes a zip archive of a pickle, and once wrote a bare pickle.
  if ((head.starts_with("PK") && absl::StrContains(head, "/data")) ||
      head.starts_with("\x80\x02")) {
    return Invalid(
        "is a PyTorch checkpoint; export the model with torch.onnx.export");
  }
  if (head.find("{\"") == sizeof(uint64_t) &&
      head[sizeof(uint64_t) - 1] == '\0') {
    return Invalid(
        "is a safetensors file, which has weights but no graph; export the "
        "model to ONNX");
  }
  if (absl::StartsWithIgnoreCase(head, "<!doctype html")) {
    return Invalid(
        "is a web page, not a model; download the file that it shows");
  }
  return status;
}

}  // namespace weldnn
