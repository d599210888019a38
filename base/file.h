// Reading and writing whole files. Each error starts with the path.

#ifndef WELDNN_BASE_FILE_H_
#define WELDNN_BASE_FILE_H_

#include <filesystem>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/buffer.h"

namespace weldnn {

// The file's bytes, read-only and aligned to 64. What cannot be mapped, such as
// a pipe, is read to its end. An empty file is an error.
absl::StatusOr<Buffer> MapFile(const std::filesystem::path& path);

// Writes `parts`, one after another. A file appears whole or not at all, and a
// failure leaves an earlier one as it was. A pipe or device is written in
// place. The umask applies to `mode`.
absl::Status WriteFile(const std::filesystem::path& path,
                       absl::Span<const std::string_view> parts,
                       int mode = 0666);

// How the name of a file begins that WriteFile has yet to rename. A process
// that is killed may leave one behind.
inline constexpr std::string_view kUnfinishedPrefix = ".weldnn-";

inline std::string_view AsText(const Buffer& buffer) {
  return {reinterpret_cast<const char*>(buffer.data()),
          static_cast<size_t>(buffer.size())};
}

}  // namespace weldnn

#endif  // WELDNN_BASE_FILE_H_
