// Writing files that belong together.

#ifndef WELDNN_BASE_FOLDER_H_
#define WELDNN_BASE_FOLDER_H_

#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"

namespace weldnn {

struct FolderEntry {
  std::string name;
  // Writes the contents to the path that it is given, as WriteFile does.
  std::function<absl::Status(const std::filesystem::path&)> write;
};

// Makes `folder` if need be. No file gets its name until all are written, so a
// full disk leaves the earlier ones as they were, and not half of them. Other
// files are left alone, and a link is replaced, not written through.
absl::Status WriteTogether(const std::filesystem::path& folder,
                           absl::Span<const FolderEntry> entries);

}  // namespace weldnn

#endif  // WELDNN_BASE_FOLDER_H_
