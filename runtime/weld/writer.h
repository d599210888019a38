// Stores programs in a .weld file.

#ifndef WELDNN_RUNTIME_WELD_WRITER_H_
#define WELDNN_RUNTIME_WELD_WRITER_H_

#include <filesystem>
#include <string_view>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "runtime/program.h"

namespace weldnn::weld {

// `programs` are one model's. Of those for one target, a call runs the first
// that serves it. Equal constants are stored once, and the bytes depend on
// nothing else. With a `cache_key`, the file is private to its owner.
absl::Status Write(const std::filesystem::path& path,
                   absl::Span<const Program> programs,
                   std::string_view cache_key = "");

}  // namespace weldnn::weld

#endif  // WELDNN_RUNTIME_WELD_WRITER_H_
