#include "formats/onnx/external_data.h"

#include <algorithm>
#include <string>
#include <system_error>

#include "absl/strings/numbers.h"
#include "base/status.h"
#include "formats/file.h"

namespace weldnn::onnx {
namespace {

namespace fs = std::filesystem;

// Without links or dots. Empty if the path cannot be followed.
fs::path Resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool Contains(const fs::path& folder, const fs::path& file) {
  return !folder.empty() &&
         std::ranges::mismatch(folder, file).in1 == folder.end();
}

absl::StatusOr<int64_t> ByteCount(const NameMap<std::string>& entries,
                                  std::string_view key, int64_t fallback) {
  const auto entry = entries.find(key);
  if (entry == entries.end()) return fallback;
  int64_t count = 0;
  if (!absl::SimpleAtoi(entry->second, &count) || count < 0) {
    return Invalid("external data has the ", key, " '", entry->second,
                   "', which is not a number of bytes");
  }
  return count;
}

}  // namespace

absl::StatusOr<Buffer> ExternalData::Read(const NameMap<std::string>& entries,
                                          int64_t size) {
  const auto location = entries.find("location");
  if (location == entries.end()) {
    return Invalid("external data has no location");
  }
  WELDNN_ASSIGN_OR_RETURN(int64_t offset, ByteCount(entries, "offset", 0));
  WELDNN_ASSIGN_OR_RETURN(int64_t length, ByteCount(entries, "length", size));
  if (length != size) {
    return Invalid("external data has ", length, " bytes, but its type needs ",
                   size);
  }
  WELDNN_ASSIGN_OR_RETURN(Buffer file, Map(location->second));
  if (offset > file.size() - size) {
    return Invalid("external data needs ", size, " bytes at offset ", offset,
                   ", but '", location->second, "' has only ", file.size());
  }
  return file.Slice(offset, size);
}

absl::StatusOr<Buffer> ExternalData::Map(const std::string& location) {
  if (auto file = files_.find(location); file != files_.end()) {
    return file->second;
  }
  const fs::path folder =
      Resolved(model_.has_parent_path() ? model_.parent_path() : ".");
  const fs::path path = Resolved(folder / location);
  // Download caches link both the model and its data into one other folder.
  if (location.find('\0') != std::string::npos ||
      !Contains(folder, (folder / location).lexically_normal()) ||
      !(Contains(folder, path) ||
        Resolved(model_).parent_path() == path.parent_path())) {
    return Invalid("external data '", location,
                   "' must lie in the model's folder");
  }
  WELDNN_ASSIGN_OR_RETURN(Buffer file, MapFile(path));
  return files_[location] = file;
}

}  // namespace weldnn::onnx
