#include "formats/weights_files.h"

#include <algorithm>
#include <system_error>

#include "base/file.h"
#include "base/status.h"
#include "formats/file_kind.h"
#include "ops/spelling.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;

// Follows links. Empty if that fails.
fs::path RealPath(const fs::path& path) {
  std::error_code error;
  return fs::weakly_canonical(path, error);
}

absl::StatusOr<Buffer> MapBeside(const fs::path& model,
                                 const std::string& name) {
  const auto refuse = [&] {
    return Invalid(
        "the weights file is ", Quoted(name),
        ", but must be a relative path that stays in the model's folder");
  };
  const fs::path written = name;
  if (name.empty() || name.find('\0') != std::string::npos ||
      written.is_absolute() ||
      std::ranges::count(written, fs::path("..")) > 0) {
    return refuse();
  }
  const fs::path folder = RealPath("." / model.parent_path());
  const fs::path file = RealPath(folder / name);
  const fs::path relative = file.lexically_relative(folder);
  const bool is_inside = !relative.empty() && *relative.begin() != "..";
  // A download cache links a model and its weights into one other folder.
  const bool is_linked_along =
      !file.empty() && file.parent_path() == RealPath(model).parent_path();
  if (!is_inside && !is_linked_along) return refuse();
  WELDNN_ASSIGN_OR_RETURN(Buffer bytes, MapFile(file));
  WELDNN_RETURN_IF_ERROR(At(file.string(), CheckIsNoLfsPointer(AsText(bytes))));
  return bytes;
}

}  // namespace

absl::StatusOr<Buffer> WeightsFiles::Read(const std::string& name,
                                          int64_t offset, int64_t size) {
  Buffer& file = files_[name];
  if (file.size() == 0) {
    WELDNN_ASSIGN_OR_RETURN(file, MapBeside(model_, name));
  }
  if (offset < 0 || size > file.size() - offset) {
    return Invalid(Quoted(name), " has ", file.size(),
                   " bytes, but the tensor needs ", size, " from offset ",
                   offset);
  }
  return file.Slice(offset, size);
}

int64_t WeightsFiles::mapped_bytes() const {
  int64_t bytes = 0;
  for (const auto& [name, file] : files_) bytes += file.size();
  return bytes;
}

}  // namespace weldnn
