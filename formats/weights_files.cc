#include "formats/weights_files.h"

#include <algorithm>
#include <system_error>

#include "absl/strings/ascii.h"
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

bool IsHexadecimal(const fs::path& name) {
  return !name.empty() &&
         std::ranges::all_of(name.native(), absl::ascii_isxdigit);
}

// Whether `file` is among the blobs of a `repository` in Hugging Face's cache:
// its own, or those that it shares with the repositories beside it. Both paths
// are real, so a link by the name of "blobs" leads nowhere.
bool IsBlob(const fs::path& file, const fs::path& repository) {
  const fs::path folder = file.parent_path();
  const bool is_shared =
      folder.parent_path() == repository.parent_path() / "blobs" &&
      folder.filename().native().size() == 2 &&
      IsHexadecimal(folder.filename()) && IsHexadecimal(file.filename());
  return is_shared || folder == repository / "blobs";
}

// Whether links in `folder` lead to both real files, as a download cache's do.
// Where the model itself lies decides this, and not what it says.
bool IsLinkedAlong(const fs::path& file, const fs::path& model,
                   fs::path folder) {
  if (file.empty()) return false;
  if (file.parent_path() == model.parent_path()) return true;
  // The folder may be REPOSITORY/snapshots/REVISION, or one within that.
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    const fs::path snapshots = folder.parent_path();
    if (snapshots.filename() == "snapshots" &&
        IsBlob(model, snapshots.parent_path()) &&
        IsBlob(file, snapshots.parent_path())) {
      return true;
    }
  }
  return false;
}

absl::StatusOr<Buffer> MapBeside(const fs::path& model,
                                 const std::string& name) {
  const auto refuse = [&] {
    return Invalid(
        "the weights file is ", Quoted(name),
        ", but must be a relative path that stays in the model's folder");
  };
  if (model.empty()) {
    return Invalid("the weights are in the file ", Quoted(name),
                   ", so the model must be opened by its path");
  }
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
  if (!is_inside && !IsLinkedAlong(file, RealPath(model), folder))
    return refuse();
  WELDNN_ASSIGN_OR_RETURN(Buffer bytes, MapFile(file));
  WELDNN_RETURN_IF_ERROR(At(file.string(), CheckIsNoLfsPointer(AsText(bytes))));
  return bytes;
}

}  // namespace

absl::StatusOr<Buffer> WeightsFiles::Read(const std::string& name,
                                          int64_t offset, int64_t size) {
  if (!files_.contains(name)) {
    WELDNN_ASSIGN_OR_RETURN(Buffer mapped, MapBeside(model_, name));
    files_.emplace(name, std::move(mapped));
  }
  const Buffer& file = files_.at(name);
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
