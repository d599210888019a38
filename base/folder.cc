#include "base/folder.h"

#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/status.h"

namespace weldnn {

namespace fs = std::filesystem;

absl::Status WriteTogether(const fs::path& folder,
                           absl::Span<const FolderEntry> entries) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    return Invalid(folder.string(),
                   ": cannot create the folder: ", error.message());
  }
  std::string pattern = folder / absl::StrCat(kUnfinishedPrefix, "XXXXXX");
  if (mkdtemp(pattern.data()) == nullptr) {
    return Invalid(folder.string(),
                   ": cannot write: ", std::generic_category().message(errno));
  }
  const fs::path staging = pattern;
  const absl::Cleanup remover = [&] { fs::remove_all(staging, error); };

  for (const auto& [name, write] : entries) {
    const fs::path path = folder / name;
    if (fs::is_directory(fs::symlink_status(path, error)))
      return Invalid(path.string(), ": is a folder, not a file");
    const absl::Status status = write(staging / name);
    if (status.ok()) continue;
    const std::string_view cause =
        absl::StripPrefix(status.message(), (staging / name).string() + ": ");
    return At(path.string(), {status.code(), cause});
  }
  for (const auto& [name, write] : entries) {
    fs::rename(staging / name, folder / name, error);
    if (error)
      return Invalid((folder / name).string(),
                     ": cannot create: ", error.message());
  }
  return absl::OkStatus();
}

}  // namespace weldnn
